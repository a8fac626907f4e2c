-- One row is a finding that a bill lacks some of the day, or that names in it are masked.
select
    'bill_day_missing' as code,
    bill as subject,
    if(hours_seen = 0, 'The bill has no use on this day.', 'The bill was delivered before this day was over.')
    || ' Cost may be missing, and what it covers stays an estimate.' as message,
    cast(null as double) as amount
from bill_source
where hours_seen < 24
union all
select
    'names_masked' as code,
    'bill ' || bill as subject,
    'The name of a team or an account looked like an e-mail address or a key, and is masked.' as message,
    exact_sum(booked_bill.amount) as amount
from booked_bill
where is_masked(concat_ws(' ', if(len(covers) = 0, named_team, null), sub_account))
group by bill

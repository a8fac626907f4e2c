-- One row is a finding, by day and account, on rows of a bill that no team takes.
select
    day,
    'unowned_bill_rows' as code,
    concat_ws('/', bill, sub_account) as subject,
    if(
        bool_and(named_team = '__unowned__'),
        'No rule or tag gives these rows a team.',
        'These rows have no team, or one that is not in teams.directory.'
    ) as message,
    sum(treated_bill.amount) as amount
from treated_bill
where team = '__unowned__'
group by day, bill, sub_account
having sum(abs(treated_bill.amount)) > 0

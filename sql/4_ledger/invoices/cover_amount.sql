-- One row says what is estimated and what is billed under a cover, on a day that has either.
with amounts as (
    select
        bill,
        cover,
        day,
        cost as estimated
    from cover_estimate
    where cover is not null
    union all by name
    select
        bill,
        cover,
        day,
        if(is_compared, amount, null) as billed,
        is_use as has_use,
        -- A purchase may pay for the use of any day.
        category = 'Purchase' as is_open_ended
    from placed_bill
    where cover is not null
)

select
    bill,
    cover,
    day,
    coalesce(sum(estimated), 0) as estimated_cost,
    sum(billed) as billed_cost,
    coalesce(bool_or(has_use), false) as is_used,
    coalesce(bool_or(is_open_ended and billed is not null), false) as reaches_all
from amounts
group by all

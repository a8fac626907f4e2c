-- One row is a model or a rented class whose estimate a bill covers, by day and cover.
-- A bill covers a model without being told to, if its line items name that model alone and agree with the estimate.
-- Skipped without bill_day.
with named as (
    select
        item_id,
        min(target) as target
    from item_link
    where is_named and may_pay
    group by item_id
    having count(*) = 1
),

billed as (
    select
        bill,
        named.target,
        sum(booked_bill.amount) as cost
    from booked_bill
    inner join named using (item_id)
    inner join bill_day using (bill, day)
    anti join day_cover on named.target = day_cover.target and day_cover.part = 'external'
    where bill_day.is_whole and not booked_bill.is_separate
    group by all
),

estimated as (
    select
        bill_day.bill,
        outside_estimate.target,
        sum(outside_estimate.cost) as cost
    from outside_estimate
    inner join bill_day using (day)
    where bill_day.is_whole and outside_estimate.part = 'external'
    group by all
),

implied as (
    select
        bill,
        target
    from billed
    inner join estimated using (bill, target)
    where agrees(billed.cost, estimated.cost)
    qualify count(*) over (partition by target) = 1
)

select
    *,
    false as is_implied
from day_cover
inner join bill_day using (bill, day)
union all by name
select
    *,
    target as cover,
    'external' as part,
    implied.bill in (
        select day_cover.bill from day_cover
        group by day_cover.bill
        having bool_and(day_cover.is_unowned)
    ) as is_unowned,
    false as has_rows,
    true as is_observed,
    true as is_implied
from implied
inner join bill_day using (bill)

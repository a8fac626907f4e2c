-- Each cover's rows against the estimates, over the month. One row per bill and cover. Skipped without day_cover.
-- Use on a day that the bill has only in part waits, as its estimate does. Without any row, nothing is known yet.
with covers as (
    select
        day_cover.bill,
        day_cover.cover,
        day_cover.part,
        day_cover.is_unowned,
        min(if(day_cover.part = 'external', coalesce(day_model.vendor, day_cover.target), day_cover.target)) as origin,
        list(distinct day_cover.day) filter (where day_cover.is_compared) as days
    from day_cover
    left join day_model on day_cover.day = day_model.day and day_cover.target = day_model.model
    group by all
),

covered as (
    select
        booked_bill.*,
        list_contains(coalesce(covers.days, []), booked_bill.day) or coalesce(booked_bill.category <> 'Usage', false)
            as is_compared
    from booked_bill
    inner join covers using (bill, cover)
),

billed as (
    select
        bill,
        cover,
        sum(amount) filter (where is_compared) as cost,
        sum(amount) filter (where not is_compared) as waiting_cost,
        max(day) filter (where is_compared) as last_day,
        arg_max(provider, (amount, provider, issuer)) as provider,
        arg_max(issuer, (amount, provider, issuer)) as issuer
    from covered
    group by all
),

estimated as (
    select
        bill,
        cover,
        sum(cost) filter (where not is_awaited) as cost,
        sum(cost) filter (where is_awaited) as awaited_cost,
        min(day) filter (where is_awaited) as awaited_from
    from cover_estimate
    group by all
)

select
    covers.*,
    billed.provider,
    billed.issuer,
    billed.last_day,
    billed.cost as billed_cost,
    coalesce(billed.waiting_cost, 0) as waiting_cost,
    coalesce(estimated.cost, 0) as estimated_cost,
    estimated.awaited_cost,
    estimated.awaited_from,
    billed.cost - estimated_cost as difference
from covers
left join billed using (bill, cover)
left join estimated using (bill, cover)

-- One row sets a cover's billed rows against its estimates, over the month. The difference is null until the cover has
-- a billed row. Skipped without month_cover.
with covers as (
    select
        month_cover.bill,
        month_cover.cover,
        month_cover.part,
        month_cover.is_unowned,
        min(if(month_cover.part = 'external', coalesce(day_model.vendor, month_cover.target), month_cover.target))
            as origin,
        list(distinct month_cover.day) filter (where not month_cover.is_observed) as blind_days
    from month_cover
    left join day_model on month_cover.day = day_model.day and month_cover.target = day_model.model
    group by all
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
    from treated_bill
    where treatment = 'covered'
    group by all
),

days as (
    select
        cover_day.*,
        cover_day.billed_cost > cover_day.estimated_cost and list_contains(covers.blind_days, cover_day.day) as is_blind
    from cover_day
    inner join covers using (bill, cover)
),

estimated as (
    select
        bill,
        cover,
        sum(estimated_cost) filter (where is_compared) as cost,
        sum(estimated_cost) filter (where is_awaited) as awaited_cost,
        min(day) filter (where is_awaited) as awaited_from,
        sum(billed_cost - estimated_cost) filter (where is_blind) as blind_cost,
        max(day) filter (where is_blind) as blind_day
    from days
    group by all
)

select
    covers.* exclude (blind_days),
    billed.provider,
    billed.issuer,
    billed.last_day,
    billed.cost as billed_cost,
    coalesce(billed.waiting_cost, 0) as waiting_cost,
    coalesce(estimated.cost, 0) as estimated_cost,
    estimated.awaited_cost,
    estimated.awaited_from,
    estimated.blind_day,
    billed.cost - estimated_cost as difference,
    -- What is billed beyond the estimate on a day with a gap in its source may be anyone's use.
    least(coalesce(estimated.blind_cost, 0), greatest(difference, 0)) as unobserved_cost
from covers
left join billed using (bill, cover)
left join estimated using (bill, cover)

-- Whether a cover's estimates of a day are set against its rows. One row per cover and day with rows or estimates.
-- Services are billed with different delays, so the days after a cover's last use are awaited.
-- Skipped without month_cover.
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
        -- Such a row may be for any day.
        category = 'Purchase' as is_open_ended
    from placed_bill
    where cover is not null
),

days as (
    select
        bill,
        cover,
        day,
        coalesce(bill_day.is_whole, false) as is_whole,
        coalesce(sum(amounts.estimated), 0) as estimated_cost,
        sum(amounts.billed) as billed_cost,
        coalesce(bool_or(amounts.has_use), false) as is_used,
        coalesce(bool_or(amounts.is_open_ended and amounts.billed is not null), false) as reaches_all
    from amounts
    left join bill_day using (bill, day)
    group by bill, cover, day, bill_day.is_whole
),

reached as (
    select
        *,
        is_whole and coalesce(
            day <= max(if(is_used and is_whole, day, null)) over one_cover or bool_or(reaches_all) over one_cover,
            false
        ) as is_reached,
        -- A day without rows may have been billed on another, once the bill has gone past it.
        not is_reached and not is_used and day < (
            select max(bill_day.day) from bill_day
            where bill_day.bill = days.bill and bill_day.is_whole
        ) as is_passed
    from days
    window one_cover as (partition by bill, cover)
),

weighed as (
    select
        *,
        sum(billed_cost) over one_cover - sum(if(is_reached, estimated_cost, 0)) over one_cover as surplus,
        sum(if(is_passed, estimated_cost, 0)) over (one_cover order by estimated_cost, day) as passed_so_far
    from reached
    window one_cover as (partition by bill, cover)
)

select
    bill,
    cover,
    day,
    estimated_cost,
    billed_cost,
    -- Such a day was billed elsewhere if that brings the estimates nearer to the bill. Otherwise the bill lacks it.
    is_reached or coalesce(is_passed and surplus * 2 > passed_so_far * 2 - estimated_cost, false) as is_compared,
    is_whole and not is_compared as is_awaited
from weighed

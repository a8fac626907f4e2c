-- One row says whether a cover's estimates of a day are set against its billed rows, on a day that has either.
-- Services are billed with different delays, so the days after a cover's last use are awaited.
with amounts as (
    select
        bill,
        cover,
        day,
        estimated_cost
    from cover_amount
    where estimated_cost <> 0
    union all by name
    -- Rows that come late go back to the day of their use.
    select cover_amount.* exclude (estimated_cost) replace (cover_amount.day - coalesce(cover_delay.delay, 0) as day)
    from cover_amount
    left join cover_delay using (bill, cover)
),

days as (
    select
        amounts.bill,
        amounts.cover,
        amounts.day,
        coalesce(bill_day.is_whole, false) as is_whole,
        coalesce(sum(amounts.estimated_cost), 0) as estimated_cost,
        sum(amounts.billed_cost) as billed_cost,
        coalesce(bool_or(amounts.is_used), false) as is_used,
        coalesce(bool_or(amounts.reaches_all), false) as reaches_all,
        amounts.day + coalesce(cover_delay.delay, 0) as billed_on
    from amounts
    left join cover_delay using (bill, cover)
    left join bill_day on amounts.bill = bill_day.bill and amounts.day + coalesce(cover_delay.delay, 0) = bill_day.day
    group by amounts.bill, amounts.cover, amounts.day, cover_delay.delay, bill_day.is_whole
),

reached as (
    select
        *,
        is_whole and coalesce(
            day <= max(if(is_used and is_whole, day, null)) over one_cover or bool_or(reaches_all) over one_cover,
            false
        ) as is_reached,
        -- A day without rows may have been billed on another, once the bill has gone past it.
        not is_reached and not is_used and billed_on < (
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

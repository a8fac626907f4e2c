-- Streamed: One row is a file's charge on a day on which it is booked, which is always within its billing period.
-- A charge that spans days is divided over them by its hours on each. Any other falls on the day on which it starts.
with bounded as (
    select
        *,
        within(first_start, period_first, period_last + interval 23 hour) as since,
        -- Some vendors end a period a second early.
        within(
            date_trunc('minute', last_end + interval 1 second), since + interval 1 minute, period_last + interval 1 day
        ) as upto
    from bill_charge
    where not is_short
),

by_day as (
    select
        *,
        cast(unnest(range(date_trunc('day', since), upto, interval 1 day)) as date) as day
    from bounded
),

weighed as (
    select
        *,
        epoch(least(day + interval 1 day, upto) - since) as weight_so_far,
        weight_so_far - greatest(epoch(day - since), 0) as weight,
        epoch(upto - since) as total_weight
    from by_day
),

dated as (
    select
        *,
        within(start_day, period_first, period_last) as day
    from bill_charge
    where is_short
    union all by name
    select
        * exclude (since, upto, weight, weight_so_far, total_weight) replace (
            portion(billed_cost, weight, weight_so_far, total_weight) as billed_cost,
            portion(effective_cost, weight, weight_so_far, total_weight) as effective_cost,
            -- A row is counted on its first day.
            if(weight = weight_so_far, records, 0) as records,
            if(weight = weight_so_far, unreadable_tags, 0) as unreadable_tags
        )
    from weighed
)

select
    *,
    month_of(day) as month,
    end_day >= period_first and start_day <= period_last as is_in_period
from dated

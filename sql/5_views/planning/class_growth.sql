-- How fast each class's held GPU-hours grow: a straight line through the logarithms of the last 52 weeks, each week
-- being seven days that were all run. One row per class; growth is null with fewer than four such weeks.
with days as (
    select
        node_class,
        day,
        (max(day) over () - day) // 7 as weeks_ago,
        -- Hours that nobody saw are taken to be as full as the rest.
        sum(held_hours) / nullif(sum(observed_hours), 0) * sum(capacity_hours) as held_hours,
        sum(capacity_hours) as capacity
    from class_day
    group by node_class, day
),

weeks as (
    select
        node_class,
        weeks_ago,
        exact_sum(days.held_hours) as held_hours,
        7 * arg_max(capacity, day) as capacity_hours
    from days
    where weeks_ago < 52
    group by node_class, weeks_ago
    having count(days.held_hours) = 7
)

select
    node_class,
    count(*) as weeks,
    arg_min(held_hours / capacity_hours, weeks_ago) as utilisation,
    if(
        count_if(held_hours > 0) >= 4,
        round(exp(least(regr_slope(ln(nullif(held_hours, 0)), -weeks_ago) * 365 / 7, 20)) - 1, 9),
        null
    ) as yearly_growth
from weeks
group by node_class

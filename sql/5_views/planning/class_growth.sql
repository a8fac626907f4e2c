-- How fast each class's held GPU-hours grow: a straight line through the logarithms of the last 52 weeks, each week
-- being seven days that were all run. One row per class; growth is null with fewer than four such weeks.
-- Its utilisation is the share of the last week's working cards that was held, or free while work waited.
with unheld as (
    select
        node_class,
        day,
        sum(if(state = 'down', gpu_hours, 0)) as down_hours,
        sum(if(state = 'stranded', gpu_hours, 0)) as stranded_hours
    from gpu_time
    group by node_class, day
),

days as (
    select
        node_class,
        day,
        (max(day) over () - day) // 7 as weeks_ago,
        -- Hours that nobody saw are taken to be as full as the rest.
        sum(held_hours) / nullif(sum(observed_hours), 0) * sum(capacity_hours) as held_hours,
        sum(capacity_hours) as capacity,
        sum(capacity_hours) / nullif(sum(observed_hours), 0) as scale,
        coalesce(any_value(unheld.down_hours), 0) * scale as down_hours,
        coalesce(any_value(unheld.stranded_hours), 0) * scale as stranded_hours
    from class_day
    left join unheld using (node_class, day)
    group by node_class, day
),

weeks as (
    select
        node_class,
        weeks_ago,
        exact_sum(days.held_hours) as held_hours,
        exact_sum(days.stranded_hours) as stranded_hours,
        7 * arg_max(capacity, day) - exact_sum(days.down_hours) as working_hours
    from days
    where weeks_ago < 52
    group by node_class, weeks_ago
    having count(days.held_hours) = 7
)

select
    node_class,
    count(*) as weeks,
    arg_min(if(working_hours > 1e-6, (held_hours + stranded_hours) / working_hours, 1), weeks_ago) as utilisation,
    if(
        count_if(held_hours > 0) >= 4,
        round(exp(least(regr_slope(ln(nullif(held_hours, 0)), -weeks_ago) * 365 / 7, 20)) - 1, 9),
        null
    ) as yearly_growth
from weeks
group by node_class

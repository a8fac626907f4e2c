-- gpu_time over the report's days. One row per class and state. Free hours that may have been down or stranded have
-- the state `unknown` here, so that nobody takes them for free.
with parts as (
    select
        node_class,
        unnest([state, 'unknown']) as shown,
        unnest([gpu_hours - unknown_gpu_hours, unknown_gpu_hours]) as hours,
        unnest([cost - unknown_cost, unknown_cost]) as amount,
        is_health_known,
        is_waiting_known
    from gpu_time
    cross join report_period
    where day between first_day and last_day
)

select
    node_class,
    shown as state,
    list_position(['used', 'unused', 'unmeasured', 'down', 'stranded', 'free', 'unknown', 'unobserved'], shown)
        as place,
    sum(hours) as gpu_hours,
    sum(amount) as cost,
    bool_and(parts.is_health_known) as is_health_known,
    bool_and(parts.is_waiting_known) as is_waiting_known
from parts
where hours <> 0
group by node_class, shown
-- Less than this is a source's rounding.
having sum(hours) >= 0.001

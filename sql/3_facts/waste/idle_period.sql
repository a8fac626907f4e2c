-- One row is an idle period of the day, with its owner and its cost.
with idle_periods as (
    select
        pod_idle_period.* exclude (pod_key, since_ms, until_ms),
        pod_owner.workload,
        pod_owner.team,
        pod_owner.model,
        min(pod_idle_period.pod_key) as pod_key,
        min(pod_idle_period.since_ms) as since_ms,
        max(pod_idle_period.until_ms) as until_ms
    from pod_idle_period
    inner join pod_owner on pod_idle_period.pod_key = pod_owner.pod_key
    group by all
)

select
    held_price.day,
    idle_periods.* exclude (period_id, fraction, pod_key),
    as_quantity(ms_to_hours(idle_periods.until_ms - idle_periods.since_ms) * idle_periods.fraction) as gpu_hours,
    priced(gpu_hours, coalesce(pod_rate.rate, held_price.unit_price)) as cost
from idle_periods
inner join held_price on idle_periods.cluster = held_price.cluster and idle_periods.node = held_price.node
left join pod_rate
    on
        idle_periods.pod_key = pod_rate.pod_key and held_price.node_class = pod_rate.node_class
        and held_price.resource = pod_rate.resource
-- On a node that is held aside, nobody pays for them.
semi join holding on idle_periods.cluster = holding.cluster and idle_periods.node = holding.node
where held_price.resource = 'gpu'

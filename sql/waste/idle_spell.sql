-- The day's idle spells with their owner and cost. One row per spell.
with spells as (
    select
        pod_spell.* exclude (pod_key, since_ms, until_ms),
        pod_owner.workload,
        pod_owner.team,
        pod_owner.model,
        min(pod_spell.since_ms) as since_ms,
        max(pod_spell.until_ms) as until_ms
    from pod_spell
    inner join pod_owner on pod_spell.pod_key = pod_owner.pod_key
    group by all
)

select
    node_price.day,
    spells.* exclude (spell, fraction),
    as_quantity(ms_to_hours(spells.until_ms - spells.since_ms) * spells.fraction) as gpu_hours,
    priced(gpu_hours, node_price.unit_price) as cost
from spells
inner join node_price on spells.cluster = node_price.cluster and spells.node = node_price.node
where node_price.resource = 'gpu'

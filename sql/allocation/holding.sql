-- What each workload held and used. One row per day, node, resource, workload, team, model, pool and dimension values.
with by_pod as (
    select
        claim.cluster,
        claim.node,
        claim.resource,
        claim.pod_key,
        sum(exact(claim.hours * resource_hour.scale)) as held,
        sum(exact(claim.measured_hours * resource_hour.scale)) as measured,
        sum(exact(claim.used_hours * resource_hour.scale)) as used,
        sum(exact(claim.energy_kwh)) as energy_kwh,
        bool_or(claim.is_estimated) as is_estimated
    from claim
    inner join resource_hour using (cluster, node, resource, hour_ms)
    group by all
),

by_workload as (
    select
        by_pod.cluster,
        by_pod.node,
        by_pod.resource,
        pod_owner.namespace,
        pod_owner.workload,
        pod_owner.team,
        pod_owner.named_team,
        pod_owner.model,
        pod_owner.pool,
        pod_owner.dimension_values,
        min(pod_owner.rule) as rule,
        sum(by_pod.held) as held,
        sum(by_pod.measured) as measured,
        sum(by_pod.used) as used,
        sum(by_pod.energy_kwh) as energy_kwh,
        coalesce(bool_or(by_pod.is_estimated), false) as is_estimated
    from by_pod
    inner join pod_owner on by_pod.pod_key = pod_owner.pod_key
    group by all
),

running as (
    select
        *,
        sum(held) over (
            partition by cluster, node, resource
            order by namespace, workload, named_team, model, pool, dimension_values
            rows unbounded preceding
        ) as held_so_far
    from by_workload
),

-- Rounding the running sum, not each row, keeps a full node at exactly its capacity.
rounded as (
    select
        *,
        as_quantity(as_quantity(held_so_far) - as_quantity(held_so_far - held)) as hours,
        as_quantity(hours * (measured / held)) as measured_hours,
        as_quantity(hours * (used / held)) as used_hours
    from running
    where held > 0
)

select
    node_price.day,
    rounded.cluster,
    rounded.node,
    rounded.resource,
    rounded.namespace,
    rounded.workload,
    rounded.team,
    rounded.named_team,
    rounded.model,
    rounded.pool,
    rounded.rule,
    rounded.dimension_values,
    node_price.unit,
    node_price.unit_price,
    rounded.hours,
    rounded.used_hours,
    as_quantity(rounded.measured_hours - rounded.used_hours) as unused_hours,
    as_quantity(rounded.hours - rounded.measured_hours) as unmeasured_hours,
    as_quantity(rounded.energy_kwh) as energy_kwh,
    as_quantity(rounded.energy_kwh * book_site.pue * book_site.co2_g_per_kwh / 1000) as co2_kg,
    priced(rounded.hours, node_price.unit_price) as cost,
    rounded.is_estimated
from rounded
inner join node_price using (cluster, node, resource)
inner join book_site on node_price.site = book_site.site
where rounded.hours > 0

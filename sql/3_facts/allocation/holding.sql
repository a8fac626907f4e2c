-- One row says what a workload held and used, by day, node, resource, team, model, pool, dimension values, rate
-- and run.
with by_workload as (
    select
        pod_holding.cluster,
        pod_holding.node,
        pod_holding.resource,
        pod_owner.namespace,
        pod_owner.workload,
        pod_owner.team,
        pod_owner.named_team,
        pod_owner.model,
        pod_owner.pool,
        pod_owner.dimension_values,
        pod_rate.rate as level_rate,
        pod_holding.run_key,
        min(pod_owner.rule) as rule,
        sum(pod_holding.held) as held,
        sum(pod_holding.measured) as measured,
        sum(pod_holding.used) as used,
        sum(pod_holding.energy_kwh) as energy_kwh,
        coalesce(bool_or(pod_holding.is_estimated), false) as is_use_estimated,
        bool_or(pod_holding.is_division_open) as is_division_open
    from pod_holding
    inner join pod_owner on pod_holding.pod_key = pod_owner.pod_key
    inner join held_price
        on
            pod_holding.cluster = held_price.cluster and pod_holding.node = held_price.node
            and pod_holding.resource = held_price.resource
    left join pod_rate
        on
            pod_holding.pod_key = pod_rate.pod_key and held_price.node_class = pod_rate.node_class
            and pod_holding.resource = pod_rate.resource
    group by all
),

running as (
    select
        *,
        sum(held) over (
            partition by cluster, node, resource
            order by namespace, workload, named_team, model, pool, dimension_values, level_rate, run_key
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
    held_price.day,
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
    held_price.unit,
    coalesce(rounded.level_rate, held_price.unit_price) as unit_price,
    rounded.run_key,
    rounded.hours,
    rounded.used_hours,
    as_quantity(rounded.measured_hours - rounded.used_hours) as unused_hours,
    as_quantity(rounded.hours - rounded.measured_hours) as unmeasured_hours,
    as_quantity(rounded.energy_kwh) as energy_kwh,
    as_quantity(rounded.energy_kwh * site_tariff.pue * site_tariff.co2_g_per_kwh / 1000) as co2_kg,
    priced(rounded.hours, coalesce(rounded.level_rate, held_price.unit_price)) as cost,
    priced(rounded.hours, held_price.actual_price) as actual_cost,
    held_price.node_class,
    held_price.has_rate or rounded.level_rate is not null as has_rate,
    rounded.level_rate is not null as has_level_rate,
    -- Where a job's hours lay matters only if its nodes differ in price.
    rounded.is_use_estimated
    or (rounded.is_division_open and min(held_price.unit_price) over job < max(held_price.unit_price) over job)
        as is_estimated
from rounded
inner join held_price using (cluster, node, resource)
-- A rented node's provider may have the name of a site, and must not get that site's tariff.
left join site_tariff on held_price.site = site_tariff.site and not held_price.is_rented
where rounded.hours > 0
window job as (partition by cluster, rounded.namespace, rounded.workload, resource)

-- One row gives a team's full cost by day, kind, workload, class, model and tags, and what of it its pods did not use.
with spare as (
    select
        holding.*,
        charge_kind.kind,
        hash(holding.dimension_values) as values_key,
        priced(holding.unused_hours, holding.unit_price) as unused_cost,
        priced(holding.unmeasured_hours, holding.unit_price) as unmeasured_cost
    from holding
    inner join charge_kind on charge_kind.tags_follow = 'pods'
    where unused_cost > 0 or unmeasured_cost > 0
),

entries as (
    select * from tagged_entry
    union all by name
    select
        day,
        spare.team,
        spare.kind,
        spare.cluster,
        spare.namespace,
        spare.node,
        spare.workload,
        spare.resource,
        spare.model,
        coalesce(kept_values.tag_key, 0) as tag_key,
        spare.unused_cost,
        spare.unmeasured_cost
    from spare
    left join kept_values using (day, values_key)
),

summed as (
    select
        day,
        entries.team,
        entries.kind,
        cluster,
        entries.namespace,
        entries.workload,
        coalesce(node_price.node_class, entries.reserved_class) as node_class,
        entries.model,
        entries.tag_key,
        coalesce(sum(entries.cost), 0) as cost,
        coalesce(sum(entries.unused_cost), 0) as unused_cost,
        coalesce(sum(entries.unmeasured_cost), 0) as unmeasured_cost
    from entries
    left join node_price using (day, cluster, node, resource)
    group by all
)

select
    summed.* exclude (tag_key),
    tag_set.tags
from summed
inner join tag_set using (tag_key)

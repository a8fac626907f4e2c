-- One row gives a team's full cost by day, kind, workload, class, model, tags and outcome, and what of it its pods did
-- not use. The ledger does not tell runs apart, so what pods held comes from the holdings themselves.
with held as (
    select
        holding.*,
        charge_kind.kind,
        run_ending.outcome,
        hash(holding.dimension_values) as values_key
    from holding
    inner join charge_kind on charge_kind.tags_follow = 'pods'
    left join run_ending using (run_key)
),

entries as (
    select
        tagged_entry.*,
        if(charge_kind.nets_with = 'waived runs', tagged_entry.description, null) as outcome
    from tagged_entry
    inner join charge_kind using (kind)
    where charge_kind.tags_follow is distinct from 'pods'
    union all by name
    select
        day,
        held.team,
        held.kind,
        held.cluster,
        held.namespace,
        held.node,
        held.workload,
        held.resource,
        held.model,
        held.outcome,
        coalesce(kept_values.tag_key, 0) as tag_key,
        held.cost,
        priced(held.unused_hours, held.unit_price) as unused_cost,
        priced(held.unmeasured_hours, held.unit_price) as unmeasured_cost
    from held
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
        entries.outcome,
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

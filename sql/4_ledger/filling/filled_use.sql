-- One row is a closed month's row of tagged_cost, with the unused and unmeasured cost that the close did not record
-- for its tags. Where a workload has several rows on one day and class, they divide these by their cost.
with spare as (
    select
        day,
        held.team,
        charge_kind.kind,
        cluster,
        held.namespace,
        held.workload,
        closed_node_price.node_class,
        sum(priced(held.unused_hours, held.unit_price)) as unused,
        sum(priced(held.unmeasured_hours, held.unit_price)) as unmeasured
    from closed_workload_cost as held
    inner join closed_node_price using (day, cluster, node, resource)
    inner join charge_kind on charge_kind.tags_follow = 'pods'
    group by all
),

weighted as (
    select
        * exclude (unused_cost, unmeasured_cost),
        sum(cost) over (holder order by model, tags, outcome) as cost_so_far,
        sum(cost) over holder as whole
    from closed_tagged_cost
    window holder as (partition by day, team, kind, cluster, namespace, workload, node_class)
)

select
    weighted.* exclude (cost_so_far, whole),
    if(spare.unused > 0, portion(spare.unused, weighted.cost, weighted.cost_so_far, weighted.whole), 0) as unused_cost,
    if(spare.unmeasured > 0, portion(spare.unmeasured, weighted.cost, weighted.cost_so_far, weighted.whole), 0)
        as unmeasured_cost
from weighted
left join spare using (day, team, kind, cluster, namespace, workload, node_class)

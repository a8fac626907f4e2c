-- One row is a workload with its team, its model and its cost. The cost is null on nodes that the price book lacks.
with costs as (
    select
        cluster,
        namespace,
        workload,
        team,
        sum(cost) as cost,
        bool_or(resource = 'gpu') as has_gpus
    from holding
    group by all
)

select
    cluster,
    namespace,
    workload,
    team,
    min(pod_owner.model) as model,
    min(costs.cost) as cost,
    coalesce(bool_or(costs.has_gpus), false) as has_gpus
from pod_owner
left join costs using (cluster, namespace, workload, team)
where namespace <> '__unmounted__' and not pod_owner.holds_nothing
group by cluster, namespace, workload, team

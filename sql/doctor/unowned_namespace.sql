-- One row is a namespace with pods that have no team. It lists the workloads of which no pod has one.
with workloads as (
    select
        cluster,
        namespace,
        workload,
        sum(cost) filter (where team = '__unowned__') as cost,
        bool_or(team = '__unowned__') as has_unowned_pods,
        bool_or(team <> '__unowned__') as has_owned_pods
    from seen_workload
    group by cluster, namespace, workload
)

select
    cluster,
    namespace,
    sum(cost) as cost,
    bool_or(has_owned_pods) as has_owned_pods,
    coalesce(list(workload order by workload) filter (where not has_owned_pods), []) as unowned_workloads
from workloads
group by cluster, namespace
having bool_or(workloads.has_unowned_pods)

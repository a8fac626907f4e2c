-- One row is a finding on a gap or a fault in what is known of the GPUs.
with gpu_held as (
    select
        cluster,
        node,
        exact_sum(hours) as hours,
        exact_sum(unmeasured_hours) as unmeasured_hours,
        exact_sum(priced(unmeasured_hours, unit_price)) as unmeasured_cost
    from holding
    where resource = 'gpu'
    group by cluster, node
),

problems as (
    select * from gpu_problem
    union all by name
    select * from sharing_problem
)

select
    'gpu_unmeasured' as code,
    cluster || '/' || node as subject,
    printf(
        '%.1f of %.1f held GPU-hours have no usable readings%s. They are charged, as neither used nor unused.',
        unmeasured_hours,
        hours,
        if(cluster_coverage.name is null, ', as the cluster has no `prometheus`', '')
    ) as message,
    unmeasured_cost as amount
from gpu_held
left join cluster_coverage on gpu_held.cluster = cluster_coverage.name and cluster_coverage.measures_gpus
-- A pod's first seconds always pass before its first scrape.
where unmeasured_hours > greatest(0.05, 0.005 * hours)
union all
select
    problems.code,
    concat_ws('/', problems.cluster, problems.node, problems.resource) as subject,
    problems.message,
    problems.hours * node_price.unit_price as amount
from problems
left join node_price
    on problems.cluster = node_price.cluster and problems.node = node_price.node and node_price.resource = 'gpu'

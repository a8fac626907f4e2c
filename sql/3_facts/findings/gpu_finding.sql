-- Gaps and faults in what DCGM reported.
with gpu_held as (
    select
        cluster,
        node,
        exact_sum(hours) as hours,
        exact_sum(unmeasured_hours) as unmeasured_hours,
        exact_sum(priced(unused_hours, unit_price)) as unused_cost,
        exact_sum(priced(unmeasured_hours, unit_price)) as unmeasured_cost,
        exact_sum(cost) as cost
    from holding
    where resource = 'gpu'
    group by cluster, node
),

gpu_price as (
    select * from node_price
    where resource = 'gpu'
)

select
    'gpu_unmeasured' as code,
    cluster || '/' || node as subject,
    printf(
        '%.1f of %.1f held GPU-hours have no readings. They are charged, and count as neither used nor unused.',
        unmeasured_hours,
        hours
    ) as message,
    unmeasured_cost as amount
from gpu_held
-- A pod's first seconds always pass before its first scrape.
where unmeasured_hours > greatest(0.05, 0.005 * hours)
union all
select
    gpu_problem.code,
    concat_ws('/', cluster, node) as subject,
    gpu_problem.message,
    case gpu_problem.code
        when 'sharing_unknown' then gpu_held.cost
        when 'mig_activity_uncertain' then gpu_held.unused_cost
        when 'gpu_use_unattributed' then gpu_problem.hours * gpu_price.unit_price
    end as amount
from gpu_problem
left join gpu_held using (cluster, node)
left join gpu_price using (cluster, node)
-- These two matter only where GPUs were held.
where gpu_held.hours is not null or gpu_problem.code not in ('sharing_unknown', 'mig_activity_uncertain')

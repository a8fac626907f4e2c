-- The work that was still waiting when the days of demand_day ended. One row per job or array. Its length is not known.
-- It is taken as that of the class's median run, but no longer than it has waited.
with lengths as (
    select
        node_class,
        exact_sum(gpu_hours / gpus) as hours
    from job_cost
    semi join demand_day using (day, node_class)
    where gpus > 0
    group by node_class, cluster, namespace, run
),

usual as (
    select
        node_class,
        median(lengths.hours) as hours
    from lengths
    group by node_class
)

select
    node_class,
    epoch(waiting_work.started_at) as since,
    least(epoch(waiting_work.ended_at), since + 3600 * usual.hours) as until,
    waiting_work.gpus * waiting_work.jobs as cards
from waiting_work
semi join demand_day using (day, node_class)
left join usual using (node_class)
where status = 'waiting' and (day + 1, node_class) not in (select (one.day, one.node_class) from demand_day as one)

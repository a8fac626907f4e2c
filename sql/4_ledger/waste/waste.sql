-- One row is capacity that a workload could free in the month, or has freed. It has stopped once it has been absent for
-- longer than it ever paused. Only days count that would have shown it: whole days, on which its cluster was mostly
-- observed, and what the workload still held was mostly measured.
with found as (
    select
        row_number() over () as item_id,
        * exclude (days),
        list_min(days) as first_seen,
        list_max(days) as last_seen,
        list_sort(list_distinct(days)) as days
    from found_waste
),

observed as (
    select
        day,
        cluster
    from charge
    inner join day_policy using (day)
    where day_policy.finished_hours = 24 and charge.capacity is not null
    group by all
    having sum(if(charge.capacity = 'unobserved', charge.cost, 0)) <= sum(charge.cost) / 5
),

unmeasured as (
    select
        day,
        cluster,
        namespace,
        workload
    from holding
    semi join found using (cluster, namespace, workload)
    where resource = 'gpu'
    group by all
    having sum(unmeasured_hours) > sum(hours) / 5
),

-- A missing log does not show that a model had traffic.
unlogged as (
    select distinct
        day,
        cluster,
        namespace,
        workload
    from holding
    semi join found using (cluster, namespace, workload)
    left join serving_day using (day, model)
    anti join engine_day using (day, model)
    where holding.model is not null and serving_day.is_logged is not true
),

quiet as (
    select
        found.item_id,
        count(*) as quiet_days
    from found
    inner join observed using (cluster)
    left join unmeasured using (day, cluster, namespace, workload)
    left join unlogged using (day, cluster, namespace, workload)
    where
        observed.day > found.last_seen
        and if(starts_with(found.kind, 'model_'), unlogged.workload, unmeasured.workload) is null
    group by found.item_id
),

judged as (
    select
        found.*,
        coalesce(quiet.quiet_days, 0) > coalesce(
            list_max(list_transform(list_zip(days[2:], days), lambda pair: pair[1] - pair[2] - 1)), 0
        ) as has_stopped
    from found
    left join quiet using (item_id)
)

select
    run_month.month,
    team,
    cluster,
    namespace,
    workload,
    kind,
    gpu_hours,
    cost,
    if(has_stopped, null, judged.advice) as advice,
    last_seen,
    if(has_stopped, as_quantity(7 * gpu_hours / (last_seen - first_seen + 1)), null) as freed_gpu_hours_per_week,
    row_number() over (order by cost desc, team asc, cluster asc, namespace asc, workload asc, kind asc) as rank
from judged
cross join run_month

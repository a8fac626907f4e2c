-- One row is an idle episode, which joins the idle periods that continue over midnight.
-- A day's first scrape comes a little after midnight, so up to two minutes there are no break.
with marked as (
    select
        *,
        coalesce(lag(day) over holder < day and since_ms - lag(until_ms) over holder <= 120000, false) as continues
    from idle_period
    window holder as (partition by cluster, device, namespace, pod, team order by since_ms)
),

numbered as (
    select
        *,
        count_if(not continues) over (partition by cluster, device, namespace, pod, team order by since_ms) as episode
    from marked
)

select
    make_timestamp(min(since_ms) * 1000) as started_at,
    make_timestamp(max(until_ms) * 1000) as ended_at,
    (max(until_ms) - min(since_ms)) / 60000 as minutes,
    min(numbered.day) as day,
    cluster,
    device,
    namespace,
    pod,
    team,
    min(numbered.node) as node,
    min(numbered.workload) as workload,
    min(numbered.model) as model,
    sum(numbered.gpu_hours) as gpu_hours,
    sum(numbered.cost) as cost
from numbered
group by cluster, device, namespace, pod, team, episode
having minutes >= (select run_month.idle_minutes from run_month)

-- One row says what a run held and cost on a day, how it ended and how long it had waited.
with held as (
    select
        day,
        run_key,
        workload,
        team,
        arg_max(node_class, (resource = 'gpu', hours, node_class)) as node_class,
        sum(if(resource = 'gpu', hours, 0)) as gpu_hours,
        sum(if(resource = 'gpu', unused_hours, 0)) as unused_gpu_hours,
        sum(if(resource = 'gpu', unmeasured_hours, 0)) as unmeasured_gpu_hours,
        sum(if(resource = 'cpu', hours, 0)) as core_hours,
        sum(holding.cost) as cost
    from holding
    where run_key is not null
    group by all
),

waived as (
    select
        day,
        run_key,
        workload,
        team,
        -sum(cost) as waived_cost
    from waived_holding
    group by all
)

select
    day,
    run_state.cluster,
    run_state.namespace,
    coalesce(held.workload, run_state.workload) as workload,
    run_state.run,
    coalesce(held.team, run_state.team) as team,
    run_ending.outcome,
    make_timestamp(run_ending.started_ms * 1000) as started_at,
    make_timestamp(run_ending.ended_ms * 1000) as ended_at,
    run_ending.waited_seconds,
    coalesce(held.gpu_hours, 0) as gpu_hours,
    coalesce(held.unused_gpu_hours, 0) as unused_gpu_hours,
    coalesce(held.core_hours, 0) as core_hours,
    coalesce(held.cost, 0) as cost,
    coalesce(held.unmeasured_gpu_hours, 0) as unmeasured_gpu_hours,
    coalesce(waived.waived_cost, 0) as waived_cost,
    held.node_class,
    coalesce(round(
        sum(held.gpu_hours) over (partition by day, run_key) / nullif(run_state.running_hours, 0), 2
    ), 0) as gpus
from run_state
inner join run_ending using (run_key)
left join held using (day, run_key)
left join waived
    on
        held.day = waived.day and held.run_key = waived.run_key and held.workload = waived.workload
        and held.team = waived.team
where coalesce(held.team, run_state.team) is not null

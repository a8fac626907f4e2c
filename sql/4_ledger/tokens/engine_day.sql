-- One row gives what a model served and cost on a day without a gateway, in the hours that its engines counted.
-- The cost per token is an upper bound if some of its GPUs had no counters, or its engine leaves out cached tokens.
-- Skipped without replica_load.
with days as (
    select
        day,
        model,
        sum(engine_load.requests) as requests,
        count(engine_load.requests) = count(*) as has_requests,
        sum(engine_load.input_tokens) as input_tokens,
        sum(engine_load.cached_tokens) as cached_tokens,
        sum(engine_load.output_tokens) as output_tokens,
        sum(if(counted_share = 1, serving_hour.cost, as_money(serving_hour.cost * counted_share))) as cost,
        exact_sum(serving_hour.gpu_hours * counted_share) as gpu_hours,
        exact_sum(serving_hour.gpu_hours) > 1.02 * exact_sum(own_gpu_hours) as has_silent_gpus,
        bool_or(omits_cached) as omits_cached
    from serving_hour
    inner join engine_load using (model, hour_ms)
    inner join unlogged_day using (day, model)
    where unlogged_day.code is null and engine_load.counted_share > 0
    group by day, model
),

energy as (
    select
        day,
        model,
        sum(energy_kwh) / sum(hours) as kw
    from holding
    where resource = 'gpu'
    group by day, model
)

select
    days.*,
    days.gpu_hours * energy.kw as energy_kwh
from days
left join energy using (day, model)

-- A model's traffic in the report's month, and what one of its GPUs has shown it can serve. One row per model.
-- Both are in output tokens, or in input tokens if it writes none. The peak takes each hour's mix into account.
with hours as (
    select
        model,
        count(*) as hours,
        sum(model_load.output_tokens) > 0 as writes,
        if(writes, sum(model_load.output_tokens), sum(model_load.input_tokens)) as tokens,
        if(writes, max(model_load.output_tokens), max(model_load.input_tokens)) as most_tokens,
        if(count(model_load.requests) = count(*), sum(model_load.requests), null) as requests,
        max(replicas_worth) as most_replicas
    from model_load
    cross join report_period
    where day between first_day and last_day and counted_by is not null
    group by model
),

places as (
    select
        model,
        list(distinct node_class order by node_class) as classes
    from gpu_activity
    cross join report_period
    inner join node_price using (day, cluster, node)
    where day between first_day and last_day
    group by model
)

select
    model,
    hours.writes,
    model_cost.capacity_basis,
    coalesce(places.classes, []) as classes,
    hours.tokens / hours.hours * 24 as tokens_per_day,
    nullif(hours.requests, 0) / hours.hours * 24 as requests_per_day,
    nullif(if(hours.writes, model_cost.capacity_output_share, 1), 0) as share,
    coalesce(hours.most_replicas * model_cost.capacity_tokens * share, hours.most_tokens)
    / (hours.tokens / hours.hours) as peak_factor,
    model_cost.capacity_tokens_per_gpu_hour * share / 3600 as tokens_per_second,
    model_cost.capacity_tokens / model_cost.capacity_tokens_per_gpu_hour as gpus_per_replica
from hours
inner join model_cost using (model)
inner join report_period on model_cost.month = report_period.first_day
left join places using (model)
where hours.tokens > 0

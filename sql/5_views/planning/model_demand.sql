-- A model's traffic in the report's month, and what one of its GPUs has shown it can serve. One row per model.
-- Both are in output tokens, or in input tokens if it writes none. Where its hours have a load in replicas, the speed
-- and the peak follow from that, and so hold for the month's mix. An hour without pods had no traffic.
with hours as (
    select
        model,
        count(*) - count(counted_by) as unknown_hours,
        sum(model_load.output_tokens) > 0 as writes,
        if(writes, sum(model_load.output_tokens), sum(model_load.input_tokens)) as tokens,
        if(writes, max(model_load.output_tokens), max(model_load.input_tokens)) as most_tokens,
        if(count(model_load.requests) = count(counted_by), sum(model_load.requests), null) as requests,
        max(replicas_worth) as most_replicas,
        if(
            writes,
            sum(model_load.output_tokens) filter (where replicas_worth is not null),
            sum(model_load.input_tokens) filter (where replicas_worth is not null)
        ) / nullif(exact_sum(replicas_worth), 0) as replica_tokens
    from model_load
    cross join report_period
    where day between first_day and last_day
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
    model_cost.capacity_tokens,
    model_cost.missed_tokens,
    coalesce(places.classes, []) as classes,
    periods.hours_run - hours.unknown_hours as known_hours,
    hours.tokens / known_hours * 24 as tokens_per_day,
    nullif(hours.requests, 0) / known_hours * 24 as requests_per_day,
    coalesce(hours.most_replicas * hours.replica_tokens, hours.most_tokens) / (hours.tokens / known_hours)
        as peak_factor,
    model_cost.capacity_tokens / model_cost.capacity_tokens_per_gpu_hour as gpus_per_replica,
    coalesce(hours.replica_tokens, model_cost.capacity_tokens * if(hours.writes, model_cost.capacity_output_share, 1))
    / gpus_per_replica / 3600 as tokens_per_second
from hours
inner join model_cost using (model)
inner join report_period on model_cost.month = report_period.first_day
inner join periods using (month)
left join places using (model)
where hours.tokens > 0

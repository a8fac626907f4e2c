-- Each self-hosted model's part of the pods that serve it: all, or by weighted tokens where adapters share them.
-- One row per model that has pods or is served by some. Skipped without model_rate.
with users as (
    select
        host_model,
        model,
        weighted_tokens
    from hosted_use
    union all
    select
        model as host_model,
        model,
        0 as weighted_tokens
    from model_rate
),

weighed as (
    select
        users.host_model,
        users.model,
        if(model_rate.weighted_tokens > 0, sum(users.weighted_tokens), if(users.model = users.host_model, 1, 0))
            as weight
    from users
    inner join model_rate on users.host_model = model_rate.model
    group by users.host_model, users.model, model_rate.weighted_tokens
),

running as (
    select
        *,
        sum(weight) over (partition by host_model order by model) as weight_so_far,
        sum(weight) over (partition by host_model) as total_weight
    from weighed
),

gpus as (
    select
        model,
        sum(hours) as hours,
        sum(energy_kwh) as energy_kwh,
        sum(co2_kg) as co2_kg
    from holding
    where resource = 'gpu'
    group by model
)

select
    running.model,
    sum(portion(model_rate.serving_cost, weight, weight_so_far, total_weight)) as serving_cost,
    sum(portion(model_rate.serving_cost - model_rate.logged_cost, weight, weight_so_far, total_weight))
        as unlogged_cost,
    sum(as_money(model_rate.serving_cost * model_rate.unused_share * (weight / total_weight))) as unused_cost,
    sum(as_money(model_rate.serving_cost * model_rate.unmeasured_share * (weight / total_weight))) as unmeasured_cost,
    exact_sum(gpus.hours * (weight / total_weight)) as gpu_hours,
    exact_sum(gpus.energy_kwh * (weight / total_weight)) as energy_kwh,
    exact_sum(gpus.co2_kg * (weight / total_weight)) as co2_kg
from running
inner join model_rate on running.host_model = model_rate.model
left join gpus on running.host_model = gpus.model
group by running.model

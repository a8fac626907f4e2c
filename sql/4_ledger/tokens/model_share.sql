-- One row gives a self-hosted model's part of the pods that serve it. That is all of them, or a share by weighted
-- tokens where adapters share them. The known_ columns cover only its days in known_day. Skipped without model_rate.
with users as (
    select
        host_model,
        model,
        weighted_tokens,
        if((day, host_model) in (select (known_day.day, known_day.model) from known_day), weighted_tokens, 0) as known
    from hosted_use
    union all
    select
        model as host_model,
        model,
        0 as weighted_tokens,
        0 as known
    from model_rate
),

weighed as (
    select
        users.host_model,
        users.model,
        if(model_rate.weighted_tokens > 0, sum(users.weighted_tokens), if(users.model = users.host_model, 1, 0))
            as weight,
        sum(users.known) as known
    from users
    inner join model_rate on users.host_model = model_rate.model
    group by users.host_model, users.model, model_rate.weighted_tokens
),

running as (
    select
        *,
        sum(weight) over (partition by host_model order by model) as weight_so_far,
        sum(weight) over (partition by host_model) as total_weight,
        coalesce(known / nullif(sum(known) over (partition by host_model), 0), weight / total_weight) as known_share
    from weighed
),

held as (
    select
        model,
        sum(held_cost) as cost
    from serving_part
    group by model
),

gpus as (
    select
        model,
        sum(hours) as hours,
        sum(energy_kwh) as energy_kwh,
        sum(co2_kg) as co2_kg,
        sum(hours) filter (where unlogged_day.model is null) as known_hours,
        sum(energy_kwh) filter (where unlogged_day.model is null) as known_energy_kwh
    from holding
    left join unlogged_day using (day, model)
    where resource = 'gpu'
    group by model
)

select
    running.model,
    sum(portion(model_rate.serving_cost, weight, weight_so_far, total_weight)) as serving_cost,
    sum(portion(model_rate.serving_cost - model_rate.logged_cost, weight, weight_so_far, total_weight))
        as unlogged_cost,
    sum(portion(held.cost, weight, weight_so_far, total_weight)) as held_cost,
    sum(if(known_share = 1, model_rate.logged_cost, as_money(model_rate.logged_cost * known_share))) as known_cost,
    exact_sum(gpus.known_hours * known_share) as known_gpu_hours,
    exact_sum(gpus.known_energy_kwh * known_share) as known_energy_kwh,
    sum(as_money(model_overhead.cost * (weight / total_weight))) as overhead_cost,
    sum(as_money(model_rate.serving_cost * model_rate.unused_share * (weight / total_weight))) as unused_cost,
    sum(as_money(model_rate.serving_cost * model_rate.unmeasured_share * (weight / total_weight))) as unmeasured_cost,
    exact_sum(gpus.hours * (weight / total_weight)) as gpu_hours,
    exact_sum(gpus.energy_kwh * (weight / total_weight)) as energy_kwh,
    exact_sum(gpus.co2_kg * (weight / total_weight)) as co2_kg
from running
inner join model_rate on running.host_model = model_rate.model
inner join held on running.host_model = held.model
left join model_overhead on running.host_model = model_overhead.model
left join gpus on running.host_model = gpus.model
group by running.model

-- What a model's pods held, by owner. One row per day, model, team, namespace and resource.
-- A day is logged unless a gateway that may carry the model lacks its log.
with carried as (
    select distinct
        gateway,
        host_model as model
    from hosted_use
),

with_logs as (
    select distinct gateway from gateway_day
    where is_present
),

served as (
    select
        day,
        model,
        team,
        cluster,
        namespace,
        resource,
        sum(cost) as cost,
        sum(priced(unused_hours, unit_price)) as unused_cost,
        sum(priced(unmeasured_hours, unit_price)) as unmeasured_cost
    from holding
    where model is not null
    group by all
),

blind as (
    select distinct
        served.day,
        served.model
    from served
    left join gateway_day on served.day = gateway_day.day
    left join with_logs on gateway_day.gateway = with_logs.gateway
    left join carried on gateway_day.gateway = carried.gateway and served.model = carried.model
    where gateway_day.is_present is not true and (with_logs.gateway is null or carried.model is not null)
)

select
    served.*,
    blind.model is null as is_logged,
    -- The cost of days without logs is not passed on, unless there is no other.
    is_logged = bool_or(is_logged) over (partition by served.model) as is_passed_on
from served
left join blind on served.day = blind.day and served.model = blind.model

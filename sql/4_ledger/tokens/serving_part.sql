-- What becomes of each row of serving_day: `held_cost` is held aside, and `passed_cost` divides what callers pay.
-- One row per day, model, team, namespace and resource.
with sold as (
    -- The monthly rate passes on only the cost of logged days. A set price pays for the day of its tokens.
    select
        day,
        token_charge.host_model as model,
        sum(token_charge.cost) as cost
    from token_charge
    inner join token_price using (day, model)
    where token_price.is_set_price
    group by day, token_charge.host_model
),

held as (
    select
        serving_day.*,
        sum(serving_day.cost) over of_day as day_cost,
        sum(serving_day.cost) over (of_day order by team, cluster, namespace, resource) as cost_so_far,
        if(is_held_aside, greatest(day_cost - coalesce(sold.cost, 0), 0), 0) as day_held_cost,
        if(day_held_cost = day_cost, serving_day.cost, portion(day_held_cost, serving_day.cost, cost_so_far, day_cost))
            as held_cost,
        if(is_logged or is_held_aside, serving_day.cost - held_cost, 0) as offered_cost
    from serving_day
    left join sold using (day, model)
    window of_day as (partition by day, model)
)

select
    day,
    model,
    team,
    cluster,
    namespace,
    resource,
    cost,
    held_cost,
    -- A set price is paid even if the pods cost nothing, or ran on no logged day.
    case
        when sum(offered_cost) over of_model > 0 then offered_cost
        when sum(cost) over of_model > 0 then cost
        else 1
    end as passed_cost
from held
window of_model as (partition by model)

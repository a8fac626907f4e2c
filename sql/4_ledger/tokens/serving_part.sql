-- One row says what becomes of a row of serving_day. `held_cost` is held aside, and `passed_cost` is the weight by
-- which the callers' payments go back to the owners. Skipped without serving_day.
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

-- A capped price does not pass on this share of the logged days' cost.
capped as (
    select
        model_rate.model,
        exact_sum(hosted_use.weighted_tokens * token_price.uncharged_rate / 1e6) / model_rate.logged_cost as share
    from hosted_use
    inner join token_price using (day, model)
    inner join model_rate on hosted_use.host_model = model_rate.model
    where token_price.uncharged_rate > 0 and hosted_use.is_charged and not token_price.is_set_price
    group by model_rate.model, model_rate.logged_cost
),

held as (
    select
        serving_day.*,
        sum(serving_day.cost) over of_day as day_cost,
        sum(serving_day.cost) over (of_day order by team, cluster, namespace, resource) as cost_so_far,
        case
            when is_held_aside then greatest(day_cost - coalesce(sold.cost, 0), 0)
            when is_logged and capped.share > 0 then as_money(day_cost * capped.share)
            else 0
        end as day_held_cost,
        if(day_held_cost = day_cost, serving_day.cost, portion(day_held_cost, serving_day.cost, cost_so_far, day_cost))
            as held_cost,
        if(is_logged or is_held_aside, serving_day.cost - held_cost, 0) as offered_cost
    from serving_day
    left join sold using (day, model)
    left join capped using (model)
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

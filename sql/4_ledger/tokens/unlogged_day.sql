-- One row is a day on which a model has pods, and its callers are not all known.
-- `code` is the finding that says why. It is null if no gateway was in use for the model, since no log can then be
-- awaited.
with served as (
    select
        day,
        model,
        sum(used_hours) filter (where resource = 'gpu') / nullif(sum(hours) filter (where resource = 'gpu'), 0)
            as busy_share
    from holding
    where model is not null
    group by day, model
),

called as (
    select
        day,
        gateway,
        host_model as model,
        sum(weighted_tokens) as weighted_tokens,
        sum(coalesce(quantity, input_tokens + output_tokens)) as tokens
    from hosted_use
    group by all
),

-- A gateway may carry any model, unless it has logs in the month and none of them has a request to that model.
gateways as (
    select
        *,
        bool_or(is_present) over (partition by gateway) as has_logs
    from gateway_day
),

evidence as (
    select
        served.*,
        count(gateways.gateway) > 0 as has_gateway,
        bool_or(not gateways.is_present and (not gateways.has_logs or called.model is not null)) as lacks_log
    from served
    left join day_model on served.day = day_model.day and served.model = day_model.model
    left join gateways on served.day = gateways.day and day_model.has_callers
    left join called on gateways.gateway = called.gateway and served.model = called.model
    group by all
),

logged as (
    select
        day,
        model,
        sum(weighted_tokens) > 0 as has_tokens,
        sum(tokens) = 0 as lacks_counts
    from called
    group by day, model
),

-- Where the owners pay, it does not matter who called.
charged as (
    select distinct
        day,
        host_model as model
    from day_model
    where is_charged
)

select
    day,
    model,
    evidence.busy_share,
    logged.lacks_counts,
    case
        when not evidence.has_gateway then null
        when evidence.lacks_log then 'serving_cost_unlogged'
        when logged.lacks_counts then 'tokens_look_lost'
        when logged.has_tokens is not true and evidence.busy_share >= 0.1 then 'tokens_look_lost'
    end as code,
    code is not null and charged.model is not null as is_held_aside
from evidence
left join logged using (day, model)
left join charged using (day, model)
where code is not null or not evidence.has_gateway

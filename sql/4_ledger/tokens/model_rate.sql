-- One row gives the month's cost of a million weighted tokens of a model that has pods. Its adapters share the rate.
-- It is monthly so that one request on a quiet Sunday does not carry that day's hardware.
with costs as (
    select
        model,
        sum(cost) as serving_cost,
        sum(cost) filter (where is_logged) as logged_cost,
        coalesce(sum(unused_cost) / nullif(sum(cost), 0), 0) as unused_share,
        coalesce(sum(unmeasured_cost) / nullif(sum(cost), 0), 0) as unmeasured_share
    from serving_day
    group by model
),

volumes as (
    select
        host_model as model,
        sum(weighted_tokens) as weighted_tokens
    from hosted_use
    group by host_model
)

select
    costs.model,
    costs.serving_cost,
    costs.unused_share,
    costs.unmeasured_share,
    coalesce(costs.logged_cost, 0) as logged_cost,
    coalesce(volumes.weighted_tokens, 0) as weighted_tokens,
    cast(costs.logged_cost as double) * 1e6 / nullif(volumes.weighted_tokens, 0) as rate_per_1m
from costs
left join volumes on costs.model = volumes.model

-- What the API's callers would pay. One row. It prices the month as token_price would, with the traffic in it and the
-- extra cards held throughout, at the model's mean cost of a GPU-hour.
with serving as (
    select
        sum(serving_cost) - coalesce(sum(unlogged_cost), 0) as logged_cost,
        sum(serving_cost) / exact_sum(gpu_hours) as gpu_hour,
        (select exact_sum(move_hosted_day.weighted_tokens) from move_hosted_day) as hosted_tokens
    from model_cost
    inner join planned_weight using (model)
    inner join report_period on model_cost.month = report_period.first_day
),

price as (
    select
        case when owners_pay then 'owners pay' when set_price is null then 'serving cost' else 'set price' end as basis,
        if(owners_pay, 0, set_price) as fixed,
        coalesce(fixed, if(extra_cards is null, null, logged_cost * 1e6 / hosted_tokens)) as per_1m_weighted_now,
        coalesce(
            fixed, (logged_cost + extra_cards * hours * gpu_hour) * 1e6 / (hosted_tokens + move_traffic.weighted_tokens)
        ) as per_1m_weighted_after
    from planned_move
    cross join serving
    cross join move_traffic
    left join move_capacity on true
),

teams as (
    select
        team,
        sum(cost) as api_spend,
        sum(unpriced_requests) as unpriced_requests,
        exact_sum(weighted_tokens) as tokens
    from move_call
    group by team
)

select
    basis,
    per_1m_weighted_now,
    per_1m_weighted_after,
    list(
        {
            'team': team,
            'api_spend': api_spend,
            'unpriced_requests': unpriced_requests,
            'would_pay': tokens * per_1m_weighted_after / 1e6
        }
        order by tokens desc, team asc
    ) as teams
from price
cross join teams
group by all

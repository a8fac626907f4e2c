-- The month's models whose tokens have a cost, with their mix of tokens and their prices. One row per model.
-- `spends` has what each team paid an API on each day, from which the planner can work out the API's prices.
with spent as (
    select
        model,
        list({ 'millions': by_kind(token_cost, 1e6), 'cost': cost } order by day, team) as spends
    from token_cost
    cross join report_period
    where day between first_day and last_day and hosting = 'external' and cost <> 0 and coalesce(unpriced_tokens, 0) = 0
    group by model
)

select
    model,
    hosting,
    cost_per_1m_tokens,
    loaded_cost_per_1m_tokens,
    by_kind(model_cost, input_tokens + output_tokens) as mix,
    if(
        input_price_per_1m + cached_price_per_1m + output_price_per_1m is null,
        null,
        { 'input': input_price_per_1m, 'cached': cached_price_per_1m, 'output': output_price_per_1m }
    ) as prices,
    -- The days without logs are taken to have served as many tokens for their cost as the others.
    if(unlogged_cost <> 0, serving_cost / cost_per_1m_tokens * 1e6, input_tokens + output_tokens)
    / (periods.hours_run / 24) as tokens_per_day,
    coalesce(spent.spends, []) as spends
from model_cost
inner join report_period on model_cost.month = report_period.first_day
inner join periods using (month)
left join spent using (model)
where loaded_cost_per_1m_tokens <> 0

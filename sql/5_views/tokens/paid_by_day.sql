-- What callers paid for a model. One row per model and day of the report.
select
    model,
    day,
    sum(calls.cost) as cost,
    mean_token_price(calls) as cost_per_1m_tokens
from token_cost as calls
cross join report_period
where day between first_day and last_day
group by model, day

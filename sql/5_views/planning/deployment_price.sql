-- What callers paid for 1M tokens of each self-hosted model's deployments in the report's month.
-- One row per gateway, model and deployment id.
select
    deployments.gateway,
    model,
    deployments.model_id,
    last(deployments.logged_model order by deployments.day, deployments.logged_model) as logged_model,
    model_cost.weights,
    { 'input': input_price_per_1m, 'cached': cached_price_per_1m, 'output': output_price_per_1m } as prices
from deployments
inner join model_cost using (model)
inner join report_period on model_cost.month = report_period.first_day
where
    deployments.day between first_day and last_day and deployments.model_id <> ''
    and hosting = 'self_hosted' and input_price_per_1m is not null
group by all

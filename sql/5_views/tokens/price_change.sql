-- Why a self-hosted model's cost of 1M tokens differs from that of the month it is set against. One row per model.
--     price = the cost of a GPU-hour × GPU-hours a day ÷ weighted tokens a day × weighted tokens per token
-- The four are changed in this order, each at the new values of those before it, so the parts add up. Both months have
-- the later one's weights. A model without GPUs has its whole cost under hardware.
with months as (
    select
        model_cost.*,
        model_cost.month = report_period.first_day as is_current,
        cast(model_cost.cost_per_1m_tokens as double) as price,
        coalesce(nullif(model_cost.gpu_hours, 0), periods.hours_run) / (periods.hours_run / 24) as hours_a_day,
        model_cost.serving_cost / (periods.hours_run / 24) / hours_a_day as hour_cost,
        by_kind(model_cost, model_cost.input_tokens + model_cost.output_tokens) as mix
    from model_cost
    inner join report_period on model_cost.month in (report_period.first_day, report_period.against_first_day)
    inner join periods using (month)
    where model_cost.hosting = 'self_hosted' and model_cost.cost_per_1m_tokens > 0
),

weighed as (
    select
        months.*,
        months.mix.input + months.mix.cached * latest.cached_weight + months.mix.output * latest.output_weight as weight
    from months
    inner join months as latest on months.model = latest.model and latest.is_current
),

steps as (
    select
        model,
        earlier.price as earlier_price,
        later.price,
        earlier.price * later.hour_cost / earlier.hour_cost as with_hardware,
        with_hardware * later.hours_a_day / earlier.hours_a_day as with_hours,
        later.price * coalesce(earlier.weight / nullif(later.weight, 0), 1) as with_volume
    from weighed as later
    inner join weighed as earlier using (model)
    where later.is_current and not earlier.is_current
)

select
    model,
    earlier_price,
    price,
    with_hardware - earlier_price as hardware,
    with_hours - with_hardware as hours_held,
    with_volume - with_hours as volume,
    price - with_volume as mix
from steps

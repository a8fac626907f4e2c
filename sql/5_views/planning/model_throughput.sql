-- The model that held the most GPU-hours of each class and site: its tokens a second per GPU, and what they cost.
-- One row per class and site.
with placed as (
    select
        gpu_activity.model,
        node_price.node_class,
        node_price.site,
        sum(gpu_activity.gpu_hours) as gpu_hours
    from gpu_activity
    cross join report_period
    inner join node_price using (day, cluster, node)
    where node_price.resource = 'gpu' and gpu_activity.day between report_period.first_day and report_period.last_day
    group by all
),

activity as (
    select
        model,
        exact_sum(gpu_hours * engine_activity) / exact_sum(if(engine_activity is null, null, gpu_hours)) as mean
    from gpu_activity
    cross join report_period
    where day between first_day and last_day
    group by model
)

select
    placed.*,
    model_cost.tokens_per_gpu_hour / 3600 as per_held_gpu,
    model_cost.tokens_per_gpu_hour / 3600 / nullif(activity.mean, 0) as per_busy_gpu,
    model_cost.capacity_tokens_per_gpu_hour / 3600 as at_capacity,
    model_cost.capacity_basis,
    model_cost.capacity_cached_share,
    model_cost.capacity_output_share,
    model_cost.cost_per_1m_tokens * model_cost.tokens_per_gpu_hour / 1e6 as cost_per_held_gpu_hour,
    model_cost.cost_per_1m_tokens,
    model_cost.loaded_cost_per_1m_tokens
from placed
cross join report_period
inner join activity on placed.model = activity.model
inner join model_cost on placed.model = model_cost.model and report_period.first_day = model_cost.month
where model_cost.tokens_per_gpu_hour > 0
qualify row_number() over (partition by node_class, site order by placed.gpu_hours desc, placed.model asc) = 1

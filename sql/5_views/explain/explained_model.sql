-- The rows of model_cost for the explained model, or for the self-hosted models that the explained subject called.
with names as (
    select model
    from subject_entry
    semi join explained_subject using (scope, subject)
    where is_current and hosting = 'self_hosted'
    union
    select subject as model
    from explained_subject
    where scope = 'model'
)

select
    model_cost.*,
    millions(model_cost.input_tokens + model_cost.output_tokens) as million_tokens,
    is_mostly_measured(model_cost.unmeasured_cost, model_cost.serving_cost) as is_measured
from model_cost
cross join report_period
semi join names using (model)
where month between first_day and last_day

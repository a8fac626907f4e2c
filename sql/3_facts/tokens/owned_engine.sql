-- One row is a row of engine_hour that belongs to a model: the one whose engine_metrics select it, else that of its pod
-- or job. Where a model's engine_metrics select anything, it has nothing else.
select
    engine_hour.* exclude (model),
    engine_hour.model is not null as is_selected,
    model_entry.model,
    model_entry.host_model,
    pod_owner.cluster
from engine_hour
left join pod_owner using (pod_key)
inner join model_entry on coalesce(engine_hour.model, pod_owner.model) = model_entry.model
anti join engine_hour as selected on engine_hour.model is null and pod_owner.model = selected.model

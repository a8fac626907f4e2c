-- One row is a row of replica_load with its part of the model's cost and GPUs in that hour. So a replica bears its
-- workers and routers too.
with weighed as (
    select
        *,
        exact(if(count(gpu_hours) over of_hour = count(*) over of_hour, gpu_hours, replica_hours)) as weight
    from replica_load
    window of_hour as (partition by model, hour_ms)
),

shared as (
    select
        *,
        weight / sum(weight) over (partition by model, hour_ms) as share
    from weighed
)

select
    shared.* exclude (gpu_hours, weight),
    shared.gpu_hours as own_gpu_hours,
    shared.share * serving_hour.gpu_hours as gpu_hours,
    shared.share * serving_hour.cost as cost
from shared
inner join serving_hour using (model, hour_ms)

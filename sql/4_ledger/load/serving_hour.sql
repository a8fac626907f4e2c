-- One row gives what a model's pods held and cost in an hour. The day's serving cost follows the cost of its GPUs over
-- the hours, else the time of its replicas. The cost is null on a day without pods.
with days as (
    select
        day,
        model,
        sum(cost) as cost
    from holding
    where model is not null
    group by day, model
),

signs as (
    select
        day,
        model,
        hour_ms,
        gpu_hours,
        cost as gpu_cost
    from model_hour
    union all by name
    select
        day,
        model,
        hour_ms,
        exact(replica_hours) as replica_hours
    from replica_load
),

-- Nothing says in which hours a model without GPUs and counters ran.
all_signs as (
    select * from signs
    union all by name
    select
        day,
        model,
        hour_ms
    from hour_traffic
    union all by name
    select
        day,
        model,
        unnest(range(epoch_ms(day), day_end_ms(day_policy), 3600000)) as hour_ms
    from days
    inner join day_policy using (day)
    anti join signs using (day, model)
),

hours as (
    select
        day,
        model,
        hour_ms,
        sum(all_signs.gpu_hours) as gpu_hours,
        coalesce(case
            when sum(sum(gpu_cost)) over of_day > 0 then exact(sum(gpu_cost))
            when sum(sum(replica_hours)) over of_day > 0 then exact(sum(replica_hours))
            else 1
        end, 0) as weight
    from all_signs
    group by day, model, hour_ms
    window of_day as (partition by day, model)
)

select
    day,
    model,
    hours.hour_ms,
    coalesce(hours.gpu_hours, if(days.cost is null, null, 0)) as gpu_hours,
    portion(days.cost, weight, sum(weight) over (of_day order by hours.hour_ms), sum(weight) over of_day) as cost
from hours
left join days using (day, model)
window of_day as (partition by day, model)

-- Where the traffic would find room: in the model's own GPU time, and then on unallocated cards of its class.
-- One row per day run, in GPU-hours. Unmeasured hours are never counted as spare.
with moved as (
    select
        day,
        exact_sum(weighted_tokens) as weighted_tokens
    from move_call
    group by day
),

own as (
    select
        day,
        exact_sum(max_utilisation * (used_hours + unused_hours) - used_hours) as unused
    from model_gpu_day
    inner join planned_move on model_gpu_day.model = planned_move.host
    group by day
)

select
    day_run.day,
    coalesce(moved.weighted_tokens, 0) * move_pace.hours_per_token as needed,
    if(move_pace.is_measured, greatest(own.unused, 0), null) as own_unused,
    coalesce(class_spare_day.unallocated_hours, 0) as unallocated,
    needed - coalesce(own_unused, 0) as excess,
    -- The model must hold these further card-hours for what its own GPUs cannot take.
    greatest(excess, 0) / planned_move.max_utilisation as further,
    greatest(further - unallocated, 0) as lacking
from day_run
cross join move_pace
cross join planned_move
left join moved on day_run.day = moved.day
left join own on day_run.day = own.day
left join class_spare_day on day_run.day = class_spare_day.day and move_pace.node_class = class_spare_day.node_class

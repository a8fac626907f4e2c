-- The GPU time that the host takes for a weighted token, and where it mostly runs. One row, or none if no day shows it.
-- As in class_use, unmeasured hours are taken to be as busy as measured ones. If over half of them are unmeasured, all
-- held time counts as busy.
with served as (
    select model_gpu_day.*
    from model_gpu_day
    inner join planned_move on model_gpu_day.model = planned_move.host
),

-- On a day without its logs, the pods' work would be set against too few tokens. It counts only if all days are so.
days as (
    select
        day,
        move_hosted_day.weighted_tokens,
        list_contains(move_traffic.log_gaps, day) as is_gap
    from move_hosted_day
    cross join move_traffic
    where move_hosted_day.weighted_tokens > 0 and day in (select served.day from served)
    qualify is_gap = bool_and(is_gap) over ()
),

hours as (
    select
        sum(held_hours) as held,
        sum(used_hours) as used,
        sum(unmeasured_hours) as unmeasured,
        used > 0 and unmeasured <= held / 2 as is_measured
    from served
    inner join days using (day)
    having count(*) > 0
),

place as (
    select
        node_class,
        site
    from served
    group by node_class, site
    order by sum(held_hours) desc, min(day) asc, node_class asc, site asc
    limit 1
)

select
    place.*,
    is_measured,
    held as held_gpu_hours,
    unmeasured as unmeasured_gpu_hours,
    if(is_measured, held * (used / (held - unmeasured)), held)
    / (select exact_sum(days.weighted_tokens) from days) as hours_per_token,
    array(
        select distinct served.node_class from served
        where served.node_class <> place.node_class
        order by all
    ) as other_classes
from hours
cross join place

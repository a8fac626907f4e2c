-- Where the GPU-hours of the report's days went. One row per state.
select
    state,
    place,
    sum(class_state.gpu_hours) as gpu_hours,
    share_of(sum(class_state.gpu_hours), sum(sum(class_state.gpu_hours)) over ()) as share,
    sum(class_state.cost) as cost,
    case
        when state = 'unknown'
            then concat_ws(
                ' and ', if(bool_and(is_health_known), null, 'down'), if(bool_and(is_waiting_known), null, 'stranded')
            )
        when state = 'stranded' and not bool_and(is_health_known) then 'down'
    end as may_include
from class_state
group by state, place

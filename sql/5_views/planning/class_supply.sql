-- What each owned class had on the days of demand_day. One row per class. unstarted_hours is the demand of those days
-- that was still waiting at their end.
with unstarted as (
    select
        node_class,
        exact_sum(cards * ms_to_hours(1000 * overlap_ms(since, until, epoch(day), epoch(day + 1)))) as hours
    from unstarted_demand
    inner join demand_day using (node_class)
    group by node_class
)

select
    node_class,
    count(*) as days,
    cast(round(arg_max(capacity_hours, day) / 24) as bigint) as gpus,
    sum(cost) / sum(capacity_hours) as cost_per_gpu_hour,
    sum(down_hours) / sum(capacity_hours - unobserved_hours) as down_share,
    sum(demand_day.held_hours) as held_hours,
    coalesce(any_value(unstarted.hours), 0) as unstarted_hours,
    bool_and(demand_day.is_health_known) as is_health_known,
    bool_and(demand_day.is_waiting_known) as is_waiting_known
from demand_day
left join unstarted using (node_class)
group by node_class

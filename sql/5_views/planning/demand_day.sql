-- The days of the report that show the demand for an owned class. One row per class and day. A day does not if it is
-- not over, if over a fifth of it is unobserved, or if a release that kept no runs has closed it.
with days as (
    select
        day,
        node_class,
        sum(gpu_hours) as capacity_hours,
        sum(if(state = 'unobserved', gpu_hours, 0)) as unobserved_hours,
        sum(if(state in ('used', 'unused', 'unmeasured'), gpu_hours, 0)) as held_hours,
        sum(if(state = 'down', gpu_hours, 0)) as down_hours,
        coalesce(bool_and(gpu_time.is_health_known), true) as is_health_known,
        coalesce(bool_and(gpu_time.is_waiting_known), true) as is_waiting_known
    from gpu_time
    group by day, node_class
),

costs as (
    select
        day,
        node_class,
        max(node_price.gpu_model) as gpu_model,
        sum(node_price.cost) as cost
    from node_price
    where not is_rented
    group by day, node_class
),

unfinished as (
    select max(day) as day from days
    inner join periods on month_of(days.day) = periods.month
    where periods.hours_run % 24 <> 0
    group by periods.month
)

select
    days.*,
    costs.gpu_model,
    costs.cost
from days
inner join costs using (day, node_class)
anti join unfinished using (day)
cross join report_period
where
    day between first_day and last_day and unobserved_hours <= capacity_hours / 5
    and (held_hours = 0 or day in (select job_cost.day from job_cost))

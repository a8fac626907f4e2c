-- How much of what each team's and namespace's pods held was unused, or not measured.
with held as (
    select workload_cost.*
    from workload_cost
    cross join report_period
    where workload_cost.day between report_period.first_day and report_period.last_day
)

select
    if(grouping(team) = 0, 'team', 'namespace') as scope,
    coalesce(team, cluster || '/' || namespace) as subject,
    sum(cost) as held_cost,
    sum(priced(unused_hours, unit_price)) as unused_cost,
    sum(if(resource = 'gpu', unused_hours, 0)) as unused_gpu_hours,
    sum(priced(unmeasured_hours, unit_price)) as unmeasured_cost,
    sum(if(is_estimated, cost, 0)) as shared_gpu_cost,
    percent_of(unused_cost, held_cost) as unused_percent,
    is_mostly_measured(unmeasured_cost, held_cost) as is_measured
from held
group by grouping sets ((team), (cluster, namespace))

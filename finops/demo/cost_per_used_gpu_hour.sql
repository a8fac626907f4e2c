-- What each team paid for a GPU-hour that it really used, by month.
select
    date_trunc('month', day)::date as month,
    team,
    sum(used_hours) as used_gpu_hours,
    round(sum(cost) / nullif(sum(used_hours), 0), 2) as cost_per_used_gpu_hour
from workload_cost
where resource = 'gpu'
group by all

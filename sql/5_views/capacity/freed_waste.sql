-- The waste that has stopped. One row per month and workload, as its kinds of GPU waste overlap.
select waste.* from waste
cross join report_period
where month between month_of(first_day) and last_day and freed_gpu_hours_per_week > 0
qualify row_number() over (partition by month, team, cluster, namespace, workload order by rank) = 1

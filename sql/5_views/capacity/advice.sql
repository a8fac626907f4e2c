-- The waste that statements show, which can be added up. One row per workload and resource that has any.
-- One workload's kinds of GPU waste overlap, so only the first in rank counts. Ending a nearly idle workload also frees
-- the little that it used, which is no waste, so an amount is at most what the workload left unused.
-- A model's logs and engines vouch for hours without readings too. unmeasured_cost is the part that rests on them.
with ranked as (
    select
        waste.*,
        case kind when 'cpu_request' then 'cpu' when 'ram_request' then 'ram' else 'gpu' end as resource,
        starts_with(kind, 'model_') as is_from_logs,
        bool_or(kind = 'model_replicas') over (partition by month, team, cluster, namespace, workload)
            as has_spare_replicas
    from waste
    cross join report_period
    where waste.month between month_of(first_day) and last_day and waste.advice is not null
),

-- Fewer replicas refuse no request, so that comes before closing at night.
found as (
    select * from ranked
    qualify row_number() over (
        partition by month, team, cluster, namespace, workload, resource
        order by kind = 'model_off_hours' and has_spare_replicas, rank
    ) = 1
),

spare as (
    select
        month_of(day) as month,
        team,
        cluster,
        namespace,
        workload,
        resource,
        sum(unused_hours) as unused_hours,
        sum(unmeasured_hours) as unmeasured_hours,
        sum(priced(unused_hours, unit_price)) as unused_cost,
        sum(priced(unmeasured_hours, unit_price)) as unmeasured_cost
    from workload_cost
    semi join found using (team, cluster, namespace, workload, resource)
    group by all
),

limited as (
    select
        found.* exclude (is_from_logs, has_spare_replicas, gpu_hours, cost),
        least(found.gpu_hours, spare.unused_hours + if(is_from_logs, spare.unmeasured_hours, 0)) as gpu_hours,
        least(found.cost, spare.unused_cost + if(is_from_logs, spare.unmeasured_cost, 0)) as cost,
        spare.unused_cost
    from found
    inner join spare using (month, team, cluster, namespace, workload, resource)
)

select
    * exclude (unused_cost),
    greatest(cost - unused_cost, 0) as unmeasured_cost
from limited
where cost >= 0.005 or gpu_hours > 0

-- Streamed: One row says what a workload held and used, by day, node, namespace, team and resource.
select
    day,
    cluster,
    node,
    namespace,
    workload,
    team,
    resource,
    unit,
    unit_price,
    sum(hours) as hours,
    sum(used_hours) as used_hours,
    sum(unused_hours) as unused_hours,
    sum(unmeasured_hours) as unmeasured_hours,
    sum(energy_kwh) as energy_kwh,
    sum(co2_kg) as co2_kg,
    sum(cost) as cost,
    sum(actual_cost) as actual_cost,
    bool_or(is_estimated) as is_estimated
from holding
group by all

-- One row gives what a team held in the last hour, at the rates that it is charged. What nobody held, or nobody saw,
-- is at cost, and __recovery__ has what makes the rows add up to the hour's cost.
with capacity as (
    select
        resource_hour.*,
        held_price.node_class,
        held_price.unit_price,
        held_price.actual_price
    from resource_hour
    semi join last_hour using (hour_ms)
    inner join held_price using (cluster, node, resource)
),

parts as (
    select
        pod_owner.team,
        capacity.resource,
        container_holding.hours * capacity.scale as hours,
        coalesce(pod_rate.rate, capacity.unit_price) as price,
        capacity.actual_price
    from container_holding
    inner join capacity using (cluster, resource, hour_ms)
    inner join pod_owner using (pod_key)
    left join pod_rate using (pod_key, node_class, resource)
    where container_holding.node = capacity.reported_node
    union all
    select
        unnest(['__idle__', '__unobserved__']) as team,
        resource,
        unnest([capacity_hours - held_hours - unobserved_hours, unobserved_hours]) as hours,
        actual_price as price,
        actual_price
    from capacity
),

charges as (
    select
        team,
        if(resource = 'gpu', hours, 0) as gpu_hours,
        hours * price as cost
    from parts
    where hours > 1e-9
    union all
    select
        '__recovery__' as team,
        0 as gpu_hours,
        hours * (actual_price - price) as cost
    from parts
    where price <> actual_price
)

select
    team,
    as_quantity(exact_sum(charges.gpu_hours)) as gpu_hours,
    as_money(exact_sum(charges.cost)) as cost
from charges
group by team
order by starts_with(team, '__') asc, cost desc, team asc

-- One row says how much a team or pseudo-team bears of a cost that a true-up follows, after pools, idle cost and
-- serving have been passed on. It is by part and by site or vendor, which is null for all of them. Rented nodes that a
-- bill covers have a row for each day. The other rows are for the month, and have no day.
with followed as (
    select distinct
        part,
        origin,
        cast(null as date) as on_day
    from adjustment
    where follows_cost
    union all
    select distinct
        part,
        target as origin,
        day as on_day
    from day_cover
    where part = 'rented'
),

-- A rate is fixed, so what was charged at one is borne by __recovery__.
capacity as (
    select
        day,
        cluster,
        node,
        resource,
        has_rate,
        if(has_rate, '__recovery__', holding.team) as team,
        if(has_rate, null, holding.pool) as pool,
        if(has_rate, null, holding.model) as model,
        actual_cost as cost
    from holding
    union all by name
    select
        day,
        cluster,
        node,
        resource,
        has_rate,
        unnest(['__waived__', waived_holding.team]) as team,
        unnest([actual_cost, -actual_cost]) as cost
    from waived_holding
    where not has_rate
    union all by name
    select
        day,
        cluster,
        node,
        resource,
        has_rate,
        unnest([if(has_rate, '__recovery__', reserved_capacity.team), '__idle__']) as team,
        unnest([actual_cost, -actual_cost]) as cost
    from reserved_capacity
    union all by name
    select
        day,
        cluster,
        node,
        resource,
        has_rate,
        team,
        cost
    from spare_capacity
    union all by name
    select
        day,
        cluster,
        node,
        resource,
        team,
        cost
    from service_use
),

held as (
    select
        followed.part,
        followed.origin,
        followed.on_day,
        day,
        cluster,
        resource,
        capacity.team,
        capacity.pool,
        capacity.model,
        case
            when capacity.pool is not null then 'pool/' || capacity.pool
            when capacity.team = '__idle__' and not capacity.has_rate then 'idle/' || cluster
        end as spread_as,
        exact_sum(capacity.cost * (node_part.cost / node_part.whole_cost)) as cost
    from capacity
    inner join node_part using (day, cluster, node, resource)
    left join moved_node using (day, cluster, node)
    inner join followed
        on
            node_part.part = followed.part
            -- A closed month's covers name the classes that it had then, and its adjustments name today's.
            and coalesce(
                followed.origin
                = coalesce(if(followed.on_day is null, null, moved_node.former_class), node_part.origin),
                true
            )
            and coalesce(node_part.day = followed.on_day, true)
    where node_part.whole_cost <> 0
    group by all
),

takers as (
    select
        day,
        coalesce('pool/' || pool, 'idle/' || cluster) as spread_as,
        resource,
        team,
        cost / sum(cost) over (partition by source_id) as share
    from spread_charge
    -- Only an adjustment has a part.
    semi join spread_source on spread_charge.source_id = spread_source.source_id and spread_source.part is null
),

served as (
    select
        held.part,
        held.origin,
        held.on_day,
        unnest([serving_bearer.team, held.team]) as team,
        unnest([1, -1]) * held.cost * serving_bearer.share as cost
    from held
    inner join serving_bearer using (day, model)
),

amounts as (
    select
        held.part,
        held.origin,
        held.on_day,
        coalesce(takers.team, held.team) as team,
        held.cost * coalesce(takers.share, 1) as cost
    from held
    left join takers
        on
            held.day = takers.day
            and held.spread_as = takers.spread_as
            and coalesce(held.resource = takers.resource, true)
    union all
    select * from served
    union all
    select
        followed.part,
        followed.origin,
        followed.on_day,
        external_charge.team,
        external_charge.cost
    from followed
    inner join external_charge
        on followed.part = 'external' and coalesce(followed.origin = external_charge.vendor, true)
    union all
    select
        followed.part,
        followed.origin,
        followed.on_day,
        charged_bill.team,
        charged_bill.cost
    from followed
    inner join charged_bill on followed.part = 'bills' and coalesce(followed.origin = charged_bill.bill, true)
)

select
    part,
    origin,
    on_day as day,
    coalesce(team_rename.day_name, amounts.team) as team,
    sum(exact(amounts.cost)) as cost
from amounts
left join team_rename on amounts.on_day = team_rename.day and amounts.team = team_rename.team
group by all
-- A smaller sum is only what rounding leaves with a model's owners.
having sum(exact(amounts.cost)) >= 0.0001

-- One row is a team's part of an adjustment. What nobody can take goes to __unowned__.
select
    day,
    description,
    part,
    origin,
    team,
    cluster,
    namespace,
    cost
from adjustment
where team is not null
union all by name
select
    spread_source.day,
    spread_source.description,
    spread_source.part,
    spread_source.origin,
    spread_source.pool,
    spread_charge.rule,
    coalesce(spread_charge.team, '__unowned__') as team,
    coalesce(spread_charge.cost, spread_source.cost) as cost
from spread_source
left join spread_charge on spread_source.source_id = spread_charge.source_id
where spread_source.kind = 'Manual'
union all by name
select
    day,
    description,
    part,
    origin,
    pool,
    if(true_up_charge.team is null, null, pool) as rule,
    coalesce(true_up_charge.team, '__unowned__') as team,
    cost
from true_up_charge

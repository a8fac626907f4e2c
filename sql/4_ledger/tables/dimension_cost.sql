-- Pods' direct cost by the labels in `dimensions`. One row per day, dimension, value, team and resource.
with labelled as (
    select
        holding.*,
        unnest(day_policy.dimensions) as dimension,
        unnest(holding.dimension_values) as value
    from holding
    inner join day_policy on holding.day = day_policy.day
)

select
    day,
    dimension,
    value,
    team,
    resource,
    unit,
    sum(hours) as hours,
    sum(cost) as cost
from labelled
group by all

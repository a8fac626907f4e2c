-- One row gives pods' direct cost for a value of a dimension that has a label, by day, team and resource.
select
    holding.day,
    dimension_entry.dimension,
    holding.dimension_values[dimension_entry.position] as value,
    holding.team,
    holding.resource,
    holding.unit,
    sum(holding.hours) as hours,
    sum(holding.cost) as cost
from holding
inner join dimension_entry on dimension_entry.has_label
group by all

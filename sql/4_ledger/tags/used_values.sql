-- One row is a combination of dimension values that pods, requests or bills had on a day.
select
    day,
    values_key,
    any_value(own_use.dimension_values) as dimension_values,
    sum(own_use.cost) as cost
from own_use
where own_use.dimension_values is not null
group by day, values_key

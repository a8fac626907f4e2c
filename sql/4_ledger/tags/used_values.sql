-- The combinations of values that pods, requests and bills had. One row per day and combination.
select
    day,
    values_key,
    any_value(own_use.dimension_values) as dimension_values,
    sum(own_use.cost) as cost
from own_use
where own_use.dimension_values is not null
group by day, values_key

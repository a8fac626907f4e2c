-- Streamed: the hours whose rates price_stretch derives. These are what pods held, as in class_rate.
-- `finops explain` puts the hours of its own subject in their place.
select
    day,
    cluster,
    node,
    resource,
    unit_price,
    hours,
    cost,
    cost <> actual_cost as has_rate
from workload_cost

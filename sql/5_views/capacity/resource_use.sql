-- How much of what pods held was busy. One row per resource.
select
    resource,
    unit,
    sum(if(is_estimated, dated_holding.hours, 0)) as estimated_hours,
    sum(columns('^((used_|unused_|unmeasured_)?hours|(unused_)?cost)$'))  -- noqa: AL03
from dated_holding
group by resource, unit

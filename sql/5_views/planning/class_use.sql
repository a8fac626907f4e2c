-- The report's days for each class and site. Time that nobody saw is left out, and unmeasured hours are taken to be as
-- busy as measured ones. busy_share is null if under half of what was held was measured.
select
    node_class,
    site,
    count(*) as days,
    sum(class_day.cost) as cost,
    sum(class_day.held_hours) as held_hours,
    sum(class_day.observed_hours) as observed_hours,
    sum(class_day.held_hours) / nullif(sum(class_day.observed_hours), 0) as held_share,
    if(
        sum(unmeasured_hours) <= sum(class_day.held_hours) / 2,
        held_share * (sum(used_hours) / nullif(sum(class_day.held_hours - unmeasured_hours), 0)),
        null
    ) as busy_share
from class_day
cross join report_period
where day between first_day and last_day
group by node_class, site

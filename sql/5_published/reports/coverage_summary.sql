-- coverage over the report's days. One row per source.
select
    source,
    count(*) as days,
    count_if(status <> 'complete') as days_with_gaps,
    sum(hours_seen) / count(*) / 24 as share_seen
from coverage
cross join report_period
where day between first_day and last_day
group by source

-- coverage over the report's days. One row per source.
select
    source,
    count(*) as days,
    count_if(status <> 'complete') as days_with_gaps,
    exact_sum(coverage.share_seen) / count(*) as share_seen
from coverage
cross join report_period
where day between first_day and last_day
group by source

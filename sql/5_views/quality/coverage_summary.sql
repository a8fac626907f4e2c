-- coverage over the report's days. One row per source; to a team in the portal, all of a kind are one source.
select
    source,
    count(distinct day) as days,
    count(distinct day) filter (where status <> 'complete') as days_with_gaps,
    exact_sum(coverage.share_seen) / count(*) as share_seen
from coverage
cross join report_period
where day between first_day and last_day
group by source

-- The sources that had gaps in the days that the report compares with. One row per source.
select
    source,
    exact_sum(coverage.share_seen) / count(*) as share_seen
from coverage
cross join report_period
where day between against_first_day and against_last_day
group by source
having sum(hours_seen) < 24 * count(*)

-- Each team's 200 dearest runs on the report's days.
select * replace (utc_text(started_at) as started_at, utc_text(ended_at) as ended_at) from period_run
qualify row_number() over (partition by team order by cost desc, cluster asc, namespace asc, run asc) <= 200

-- The runs of the explained workload. One row per run and team.
select period_run.* replace (utc_text(started_at) as started_at, utc_text(ended_at) as ended_at)
from period_run
semi join explained_holding using (cluster, namespace, workload)

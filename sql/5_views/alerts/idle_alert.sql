-- The week's idle episodes of pods that serve no model. One row per team.
-- An episode that began earlier counts for its part within the week.
with parts as (
    select
        *,
        epoch(ended_at - greatest(started_at, since)) / 60 / minutes as part
    from idle_episodes
    cross join alert_week
    where ended_at > since and model is null
)

select
    team,
    since,
    until,
    exact_sum(parts.gpu_hours * part) as gpu_hours,
    exact_sum(parts.cost * part) as cost,
    arg_max(namespace || '/' || workload, (parts.gpu_hours * part, workload)) as worst
from parts
group by all

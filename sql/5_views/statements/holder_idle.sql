-- Idle cost by who held it. One row per kind and team, with what nobody held first.
select
    row_number() over (order by kind = 'reserved_unused', -sum(idle_summary.cost), team) as place,
    kind,
    team,
    sum(idle_summary.gpu_hours) as gpu_hours,
    sum(idle_summary.cost) as cost
from idle_summary
group by kind, team

-- The teams that count for each department on the report's days, the department itself included.
-- One row per day, department and team. A department is a team that had others below it on any of these days.
select
    day,
    ancestor as department,
    team
from team_tree
cross join report_period
where day between first_day and last_day
qualify max(depth) over (partition by ancestor) > 0

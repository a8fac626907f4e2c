-- Streamed: tagged_cost on the report's days, with the team and all that was above it on that day as `ancestors`.
select
    tagged_cost.*,
    coalesce(team_place.ancestors, [team]) as ancestors
from tagged_cost
cross join report_period
left join team_place using (day, team)
where day between report_period.first_day and report_period.last_day

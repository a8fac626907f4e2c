-- Streamed: tagged_cost on the report's days, with the team and all that was above it on that day as `ancestors`.
with above as (
    select
        day,
        team,
        list(ancestor order by depth) as ancestors
    from team_tree
    group by all
)

select
    tagged_cost.*,
    coalesce(above.ancestors, [team]) as ancestors
from tagged_cost
cross join report_period
left join above using (day, team)
where day between report_period.first_day and report_period.last_day

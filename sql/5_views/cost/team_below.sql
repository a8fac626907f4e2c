-- What each team cost while it was in each department, on the report's days and on those that it is compared with.
-- One row per department and team, the department itself included. earlier_compared_cost is without corrections.
with days as (
    select
        team_tree.*,
        report_period.against_scale,
        team_tree.day between report_period.first_day and report_period.last_day as is_current,
        max(team_tree.depth) over (partition by team_tree.ancestor) > 0 as is_department
    from team_tree
    cross join report_period
    where is_current or team_tree.day between report_period.against_first_day and report_period.against_last_day
)

select
    days.ancestor as department,
    team,
    min(day) filter (where days.is_current) as first_day,
    max(day) filter (where days.is_current) as last_day,
    coalesce(sum(team_cost.total_cost) filter (where days.is_current), 0) as cost,
    coalesce(sum(as_money(team_cost.total_cost * days.against_scale)) filter (where not days.is_current), 0)
        as earlier_cost,
    coalesce(sum(team_cost.correction_cost) filter (where days.is_current), 0) as correction_cost,
    coalesce(sum(team_cost.correction_cost) filter (where not days.is_current), 0) as earlier_correction_cost,
    earlier_cost - as_money(earlier_correction_cost * any_value(days.against_scale)) as earlier_compared_cost
from days
left join team_cost using (day, team)
where days.is_department
group by all
having count(team_cost.total_cost) > 0

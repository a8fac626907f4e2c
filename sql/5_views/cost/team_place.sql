-- Each team's place in the tree: itself and all above it, in order. One row per team and day of either period.
select
    day,
    team,
    list(ancestor order by depth) as ancestors,
    day between report_period.first_day and report_period.last_day as is_current
from team_tree
cross join report_period
where is_current or day between report_period.against_first_day and report_period.against_last_day
group by day, team, is_current

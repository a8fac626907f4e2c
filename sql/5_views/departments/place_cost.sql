-- What each team cost while it had one place in the tree. One row per team and place.
-- earlier_cost is that of the days compared with, scaled and without corrections.
select
    team,
    team_place.ancestors,
    coalesce(list(day order by day) filter (where team_place.is_current), []) as days,
    bool_or(not team_place.is_current) as was_there,
    coalesce(sum(team_cost.total_cost) filter (where team_place.is_current), 0) as cost,
    coalesce(sum(team_cost.correction_cost) filter (where team_place.is_current), 0) as correction_cost,
    coalesce(sum(team_cost.correction_cost) filter (where not team_place.is_current), 0) as earlier_correction_cost,
    as_money(
        (coalesce(sum(team_cost.total_cost) filter (where not team_place.is_current), 0) - earlier_correction_cost)
        * any_value(report_period.against_scale)
    ) as earlier_cost
from team_place
cross join report_period
left join team_cost using (day, team)
group by team, team_place.ancestors

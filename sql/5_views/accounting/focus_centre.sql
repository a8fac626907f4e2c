-- The cost centres of the teams that have one, by team and day of the month. One row per month.
-- The FOCUS files look each row's up with cost_centre_of, as a join would lose the order of the rows.
with teams as (
    select
        month_of(day) as month,
        team,
        map(list(dayofmonth(day) order by day), list(cost_centre order by day)) as by_day
    from team_cost
    where cost_centre <> team
    group by all
)

select
    month,
    map(
        list(team order by team),
        list(list_transform(range(1, 32), lambda number: by_day[number]) order by team)
    ) as centres
from teams
group by month

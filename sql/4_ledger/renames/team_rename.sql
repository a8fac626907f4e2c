-- One row maps a name of a team that is renamed within the month to the name that the team has on a day.
-- Names are one team's if they have one entry at most, and only one of them is in use at a time.
with used as (
    select
        team_family.family,
        team_family.day_names,
        min(team) as team,
        count(distinct team) as teams
    from team_family
    semi join active_team using (day, team)
    group by team_family.family, team_family.day_names
)

select
    team_family.day,
    team_family.team,
    coalesce(used.team, team_family.day_names[1]) as day_name
from team_family
left join used using (family, day_names)
where team_family.entries <= 1
qualify coalesce(max(used.teams) over (partition by family), 1) = 1

-- The day's aliases, and the teams that may be charged if `only_listed` is on. One row.
with names as (
    select
        clean_name(alias) as alias,
        min(clean_name(team)) as team
    from team_alias
    group by all
),

mapping as (
    select map(coalesce(list(alias), []), coalesce(list(team), [])) as aliases from names
)

select
    mapping.aliases,
    list_transform(run_day.listed_teams, lambda team: team_name(team, mapping.aliases)) as only_teams
from mapping
cross join run_day

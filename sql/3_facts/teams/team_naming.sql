-- The one row has the day's aliases, and the teams that may be charged if `only_listed` is on.
with names as (
    select
        clean_name(unnest([team_alias.alias, masked(team_alias.alias)])) as alias,
        clean_name(team) as team
    from team_alias
),

unique_names as (
    select
        alias,
        min(team) as team
    from names
    group by alias
),

mapping as (
    select map(coalesce(list(alias), []), coalesce(list(team), [])) as aliases from unique_names
)

select
    mapping.aliases,
    list_transform(run_day.listed_teams, lambda team: team_name(team, mapping.aliases)) as only_teams
from mapping
cross join run_day

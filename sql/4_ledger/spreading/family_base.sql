-- One row is a name's part of the month's base of teams that are renamed or merged, by day, cluster and resource. The
-- base is divided over the names of that day, by what each used while the teams had those names.
-- Skipped without team_family.
with parts as (
    select
        team_family.family,
        team_family.day_names,
        team,
        base_part.cluster,
        base_part.resource,
        sum(base_part.base) as base,
        max(base_part.least_base) as least_base
    from base_part
    inner join team_family using (day, team)
    group by all
),

totals as (
    select
        family,
        cluster,
        resource,
        sum(base) as base,
        max(least_base) as least_base
    from parts
    group by all
),

weighed as (
    select
        team_family.day,
        team_family.team,
        totals.*,
        team_family.team = team_family.day_names[1] as is_first,
        coalesce(sum(parts.base) filter (where parts.cluster = totals.cluster and parts.resource = totals.resource), 0)
            as used_there,
        coalesce(sum(parts.base), 0) as used
    from team_family
    inner join totals on team_family.family = totals.family
    left join parts
        on
            team_family.team = parts.team
            and team_family.day_names = parts.day_names
            and parts.base >= parts.least_base
    where list_contains(team_family.day_names, team_family.team)
    group by all
)

select
    day,
    team,
    cluster,
    resource,
    least_base,
    as_money(weighed.base * coalesce(
        used_there / nullif(sum(used_there) over one_total, 0),
        used / nullif(sum(used) over one_total, 0),
        if(is_first, 1, 0)
    )) as base
from weighed
window one_total as (partition by day, family, cluster, resource)

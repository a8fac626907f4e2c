-- The day's part of each amount in adjustments.csv. One row per day, description, part and team or pool.
with parts as (
    select
        adjustment_entry.* exclude (team),
        team_name(adjustment_entry.team, team_naming.aliases) as named_team,
        if(adjustment_entry.team is null, null, listed_team(named_team, team_naming.only_teams)) as team,
        portion(priced(amount, exchange_rate), 1, day_number, days) as cost
    from adjustment_entry
    cross join team_naming
)

select
    run_day.day,
    parts.description,
    parts.part,
    parts.origin,
    parts.team,
    if(parts.team is null, null, parts.named_team) as named_team,
    parts.pool,
    parts.cluster,
    parts.namespace,
    sum(parts.cost) as cost
from parts
cross join run_day
group by all
having sum(parts.cost) <> 0

-- One row is the day's part of an amount in adjustments.csv, by description, part, month and team or pool.
-- Skipped without adjustment_entry.
with parts as (
    select
        adjustment_entry.* exclude (team, for_month),
        run_day.day,
        nullif(adjustment_entry.for_month, month_of(run_day.day)) as other_month,
        strftime(other_month, '%B %Y') as month_name,
        clean_name(adjustment_entry.team) as written_team,
        team_name(adjustment_entry.team, team_naming.aliases) as named_team,
        if(adjustment_entry.team is null, null, listed_team(named_team, team_naming.only_teams)) as team,
        portion(priced(amount, exchange_rate), 1, day_number, days) as cost
    from adjustment_entry
    cross join team_naming
    cross join run_day
)

select
    day,
    parts.description || if(not contains(parts.description, month_name), ' (for ' || month_name || ')', '')
        as description,
    other_month as for_month,
    part,
    origin,
    team,
    written_team,
    if(team is null, null, parts.named_team) as named_team,
    pool,
    -- A pool of the policy keeps its own split, whatever its name.
    coalesce(pool = 'as_charged' and pool not in (select pool_entry.pool from pool_entry), false) as follows_cost,
    cluster,
    namespace,
    sum(parts.cost) as cost
from parts
group by all
having sum(parts.cost) <> 0

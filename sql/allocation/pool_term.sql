-- How each shared pool is split. One row per day and pool, or per team of a pool with fixed shares.
select
    run_day.day,
    pool_entry.pool,
    pool_entry.split,
    if(pool_entry.team is null, null, team_name(pool_entry.team, team_naming.aliases)) as team,
    sum(exact(pool_entry.share)) as share
from pool_entry
cross join run_day
cross join team_naming
group by all

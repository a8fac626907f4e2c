-- One row says how a shared pool is split on a day. A pool with fixed shares has a row for each team.
select
    run_day.day,
    pool_entry.pool,
    pool_entry.split,
    if(
        pool_entry.team is null,
        null,
        listed_team(team_name(pool_entry.team, team_naming.aliases), team_naming.only_teams)
    ) as team,
    sum(exact(pool_entry.share)) as share
from pool_entry
cross join run_day
cross join team_naming
group by all

-- The one row has the day's rules that the month's spreading needs.
select
    run_day.day,
    run_day.finished_hours,
    run_day.idle_policy,
    if(
        run_day.idle_owner is null,
        null,
        listed_team(team_name(run_day.idle_owner, team_naming.aliases), team_naming.only_teams)
    ) as idle_owner,
    run_day.idle_scope,
    run_day.waived_outcomes
from run_day
cross join team_naming

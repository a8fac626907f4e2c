-- One row is a day on which a name without an entry in the directory uses the entry of the team's other name.
-- A new name that is in use before its alias begins is another team, and neither serves the other until they merge.
with merging as (
    select successor from entry_fallback
    semi join active_team on entry_fallback.day = active_team.day and entry_fallback.successor = active_team.team
)

select
    day,
    team,
    lender
from entry_fallback
anti join merging using (successor)

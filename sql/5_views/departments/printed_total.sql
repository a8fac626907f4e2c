-- The total that is printed for each team, each department and the estate.
select
    'team' as scope,
    team as subject,
    amount as total
from team_total
union all
select
    scope,
    subject,
    total
from department_summary
union all
select
    'estate' as scope,
    '' as subject,
    sum(amount) as total
from team_total

-- budget_status for the report's month. A department's row counts the teams below, so it is not its own statement's.
select
    if(team in (select department_day.department from department_day), 'department', 'team') as scope,
    team as subject,
    budget_status.*
from budget_status
inner join report_period on budget_status.month = report_period.first_day

-- The budgets of the week's months that have passed a threshold. Only a fiscal year's last month counts for the year.
select
    budget.month,
    budget.team,
    budget.is_yearly,
    budget.* exclude (month, team, is_yearly)
from budget
cross join alert_week
where
    budget.threshold > 0 and budget.month >= month_of(alert_week.since) and not exists (
        select 1 from budget_status as later
        where later.year_start = budget.year_start and later.month > budget.month
    )

-- The monthly budgets of the months that the report's days touch. One row per month and team that has one.
select budget_status.*
from budget_status
cross join report_period
where budget is not null and month between month_of(first_day) and last_day

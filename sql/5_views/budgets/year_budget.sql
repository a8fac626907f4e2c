-- The yearly budgets, as of the last month that the report's days touch. One row per team that has one.
select budget_status.*
from budget_status
cross join report_period
where year_budget is not null and month between month_of(first_day) and last_day
qualify month = max(month) over (partition by team)

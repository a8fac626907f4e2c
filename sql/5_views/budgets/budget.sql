-- budget_status as its budgets. One row per month, team or department, and budget: the month's or the fiscal year's.
-- `cost` is in cents, and cost_before is its part from the year's earlier months. A forecast is null once no cost is
-- to come. The year's cost covers days_run of its days_so_far.
with last_days as (
    select
        month_of(day) as month,
        max(day) as last_day
    from node_price
    group by all
),

budgets as (
    select
        month,
        team,
        is_department,
        false as is_yearly,
        strftime(month, '%B %Y') as period,
        budget as amount,
        0 as earlier_cost,
        cost as month_cost,
        renamed_cost,
        budget_used as used,
        month_status as status,
        nullif(forecast, cost) as forecast,
        budget_threshold(cost, budget) as threshold
    from budget_status
    where budget is not null
    union all by name
    select
        month,
        team,
        is_department,
        true as is_yearly,
        'FY' || year(year_start + interval 11 month) as period,
        year_budget as amount,
        year_cost - cost as earlier_cost,
        cost as month_cost,
        renamed_cost,
        year_budget_used as used,
        year_status as status,
        nullif(year_forecast, year_cost) as forecast,
        budget_threshold(year_cost, year_budget) as threshold,
        year_start,
        year_days_run as days_run,
        -- A month that has only corrections so far adds no day.
        coalesce(last_days.last_day, month - 1) - year_start + 1 as days_so_far
    from budget_status
    left join last_days using (month)
    where year_budget is not null
)

select
    budgets.* exclude (earlier_cost, month_cost, renamed_cost, used),
    100 * used as percent_used,
    cents(budgets.renamed_cost, unit) as renamed_cost,
    cents(earlier_cost, unit) as cost_before,
    cost_before + cents(month_cost, unit) as cost
from budgets
cross join money_unit

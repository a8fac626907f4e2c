-- One row sets a team's or a department's month and fiscal year against its budgets, if it has cost or a budget.
-- Each day after the last one run is expected at the mean of the last 28 days' weekdays, or of their weekend days.
-- A team that is renamed takes its budgets along, with what it has spent of them.
with budgets as (
    select
        team,
        if(budget_successor.takes_month, null, team_entry.budget) as budget,
        if(budget_successor.takes_year, null, team_entry.year_budget) as year_budget
    from team_entry
    left join budget_successor using (team)
),

spent as (
    select
        coalesce(budget_successor.successor, rollup_cost.team) as team,
        sum(rollup_cost.total_cost) as cost,
        sum(if(budget_successor.successor is null, 0, rollup_cost.total_cost)) as renamed_cost
    from rollup_cost
    left join budget_successor on rollup_cost.team = budget_successor.team and budget_successor.takes_month
    group by all
),

teams as (
    select team from spent
    where not is_pseudo_team(team)
    union
    select team from budgets
    where budget is not null or year_budget is not null
),

spent_in_year as (
    select
        coalesce(budget_successor.successor, year_to_date.team) as team,
        sum(year_to_date.total_cost) as cost
    from year_to_date
    left join budget_successor on year_to_date.team = budget_successor.team and budget_successor.takes_year
    group by all
),

year_days as (
    select day from year_rollup_cost
    where correction_cost <> total_cost
    union
    select day from day_policy
),

-- A department's forecast covers the teams that are below it now. A team's also covers the teams that it took over.
below as (
    select * from team_tree qualify day = max(day) over ()
),

last_days as (
    select * from recent_day
    order by day desc limit 28
),

-- A model's owners pay for its pods every day and are credited when it is called. That nets over the month, and
-- would look like a weekly pattern, so it is levelled over the month's days.
flows as (
    select
        coalesce(below.ancestor, team_successor.successor, recent_entry.team) as team,
        recent_entry.day,
        sum(if(model is not null and hosting is null and bill is null, 0, cost)) as own_cost,
        sum(if(model is not null and hosting is null and bill is null, cost, 0)) as serving_cost,
        sum(if(bill is null, 0, cost)) as bill_cost
    from recent_entry
    left join team_successor on recent_entry.team = team_successor.team
    left join below on coalesce(team_successor.successor, recent_entry.team) = below.team
    group by all
),

levelled as (
    select
        team,
        day,
        bill_cost,
        own_cost + as_money(sum(serving_cost) over in_month / count(*) over in_month) as cost
    from flows
    window in_month as (partition by team, month_of(day))
),

daily as (
    select * from levelled semi join last_days using (day)
),

gaps as (
    select distinct
        coalesce(below.ancestor, team_successor.successor, caller_gap.team) as team,
        caller_gap.day
    from caller_gap
    left join team_successor on caller_gap.team = team_successor.team
    left join below on coalesce(team_successor.successor, caller_gap.team) = below.team
),

-- Days before a team first appears say nothing about it. A bill's rows are for a whole day, even today's.
known_days as (
    select
        teams.team,
        last_days.day,
        last_days.is_weekend,
        gaps.day is null as is_whole,
        coalesce(daily.bill_cost, 0) as billed,
        billed + coalesce(
            if(last_days.share = 1, daily.cost - billed, as_money((daily.cost - billed) / last_days.share)), 0
        ) as cost
    from teams
    cross join last_days
    left join daily on teams.team = daily.team and last_days.day = daily.day
    left join gaps on teams.team = gaps.team and last_days.day = gaps.day
    qualify
        last_days.day
        >= least(min(daily.day) over (partition by teams.team), (select run_month.first_day from run_month))
),

history as (
    select * from known_days qualify is_whole = bool_or(is_whole) over (partition by team)
),

errors as (
    select
        *,
        sum(cost) over alike / count(*) over alike as usual,
        cast(cost as double) - usual as error
    from history
    window alike as (partition by team, is_weekend)
),

levels as (
    select
        team,
        count(*) as days,
        sum(cost) / count(*) as any_day,
        max(usual) filter (where not is_weekend) as weekday,
        max(usual) filter (where is_weekend) as weekend_day,
        coalesce(
            avg(billed) filter (where is_weekend = (select isodow(max(run.day)) > 5 from day_policy as run)),
            avg(billed)
        ) as usual_bill,
        -- With few days, the spread of the days so far is no guide, so a quarter of the level is the least allowed.
        greatest(
            sqrt(exact_sum(error * error) / greatest(count(*) - count(distinct is_weekend), 1)),
            if(count(*) < 7, 0.25, 0) * abs(any_day)
        ) as spread
    from errors
    group by team
),

-- What is left of today is to come too.
days_ahead as (
    select
        run_month.first_day + cast(days.range as integer) as day_ahead,
        1 - coalesce(day_share(day_policy), 0) as share
    from run_month
    cross join range(31) as days
    left join day_policy on run_month.first_day + cast(days.range as integer) = day_policy.day
    where
        days.range < run_month.days_expected
        and run_month.status = 'open'
        and day_ahead >= coalesce((select max(run.day) from day_policy as run), run_month.first_day)
),

to_run as (
    select
        exact_sum(if(isodow(day_ahead) <= 5, share, 0)) as weekdays,
        exact_sum(share) as days
    from days_ahead
),

-- Today's bills are expected to reach their usual amount, however many hours of the day are left.
bills_today as (
    select
        levels.team,
        as_money(
            if(levels.usual_bill > 0, greatest(levels.usual_bill - coalesce(levelled.bill_cost, 0), 0), 0)
            - (1 - day_share(day_policy)) * levels.usual_bill
        ) as cost
    from levels
    inner join day_policy on day_share(day_policy) < 1
    left join levelled on levels.team = levelled.team and day_policy.day = levelled.day
),

later_months as (
    select
        count_if(isodow(last_day(run_month.month) + cast(days.range as integer)) <= 5) as weekdays,
        count(*) as days
    from run_month
    cross join range(1, 366) as days
    where last_day(run_month.month) + cast(days.range as integer) <= run_month.year_end
),

forecasts as (
    select
        teams.team,
        as_money(budgets.budget) as budget,
        coalesce(spent.cost, 0) as spent_cost,
        coalesce(spent.renamed_cost, 0) as renamed_cost,
        spent_cost + expected_cost(to_run, levels) + coalesce(bills_today.cost, 0) as forecast,
        as_money(budgets.year_budget) as year_budget,
        if(budgets.year_budget is null, null, coalesce(spent_in_year.cost, 0)) as year_cost,
        year_cost + forecast - spent_cost + expected_cost(later_months, levels) as year_forecast,
        -- The margin combines two standard errors of the days to come and of their level with a fifth of the cost to
        -- come, which allows for changes of plan.
        as_money(sqrt(
            coalesce(pow(2 * levels.spread, 2) * (to_run.days + to_run.days * to_run.days / levels.days), 0)
            + pow(0.2 * cast(forecast - spent_cost as double), 2)
        )) as margin
    from teams
    cross join to_run
    cross join later_months
    left join levels on teams.team = levels.team
    left join bills_today on teams.team = bills_today.team
    left join spent on teams.team = spent.team
    left join spent_in_year on teams.team = spent_in_year.team
    left join budgets on teams.team = budgets.team
)

select
    run_month.month,
    forecasts.team,
    forecasts.budget,
    forecasts.spent_cost as cost,
    forecasts.renamed_cost,
    forecasts.spent_cost / nullif(forecasts.budget, 0) as budget_used,
    greatest(budget_threshold(spent_cost, budget), budget_threshold(year_cost, year_budget)) as threshold,
    budget_verdict(spent_cost, forecast, budget) as month_status,
    budget_verdict(year_cost, year_forecast, year_budget) as year_status,
    list_filter(['over', 'at_risk', 'within', 'no_budget'], lambda one: one in (month_status, year_status))[1]
        as status,
    forecasts.team in (select team_parent.parent from team_parent) as is_department,
    run_month.year_start,
    forecasts.year_budget,
    forecasts.year_cost,
    forecasts.year_cost / nullif(forecasts.year_budget, 0) as year_budget_used,
    forecasts.year_forecast,
    if(forecasts.year_budget is null, null, (select count(*) from year_days)) as year_days_run,
    forecasts.forecast,
    greatest(forecasts.forecast - forecasts.margin, least(forecasts.spent_cost, forecasts.forecast)) as forecast_low,
    forecasts.forecast + forecasts.margin as forecast_high
from forecasts
cross join run_month

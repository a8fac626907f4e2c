-- Each team's month against its budget. One row per team that has cost or a budget.
-- Each day after the last one run is expected at the mean of the last 28 days' weekdays, or of their weekend days.
with teams as (
    select team from ledger
    where team not in ('__idle__', '__unobserved__')
    union
    select team from team_entry
    where budget is not null
),

spent as (
    select
        team,
        sum(cost) as cost
    from ledger
    group by team
),

last_days as (
    select * from recent_day
    order by day desc limit 28
),

-- A model's owners pay for its pods every day and are credited when it is called. That nets over the month, and
-- would look like a weekly pattern, so it is levelled over the month's days.
flows as (
    select
        team,
        day,
        sum(if(model is not null and hosting is null, 0, cost)) as own_cost,
        sum(if(model is not null and hosting is null, cost, 0)) as serving_cost
    from recent_entry
    group by team, day
),

levelled as (
    select
        team,
        day,
        own_cost + as_money(sum(serving_cost) over in_month / count(*) over in_month) as cost
    from flows
    window in_month as (partition by team, month_of(day))
),

daily as (
    select * from levelled semi join last_days using (day)
),

-- Days before a team first appears say nothing about it.
history as (
    select
        teams.team,
        last_days.day,
        last_days.is_weekend,
        coalesce(daily.cost, 0) as cost
    from teams
    cross join last_days
    left join daily on teams.team = daily.team and last_days.day = daily.day
    qualify
        last_days.day
        >= least(min(daily.day) over (partition by teams.team), (select run_month.first_day from run_month))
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
        -- With few days, the spread of the days so far is no guide, so a quarter of the level is the least allowed.
        greatest(
            sqrt(exact_sum(error * error) / greatest(count(*) - count(distinct is_weekend), 1)),
            if(count(*) < 7, 0.25, 0) * abs(any_day)
        ) as spread
    from errors
    group by team
),

to_run as (
    select
        count_if(isodow(run_month.first_day + cast(days.range as integer)) <= 5) as weekdays,
        count(*) as days
    from run_month
    cross join range(31) as days
    where
        days.range < run_month.days_expected
        and run_month.status = 'open'
        and run_month.first_day + cast(days.range as integer)
        > coalesce((select max(day_policy.day) from day_policy), run_month.first_day - 1)
),

forecasts as (
    select
        teams.team,
        as_money(team_entry.budget) as budget,
        coalesce(spent.cost, 0) as spent_cost,
        spent_cost + as_money(
            coalesce(to_run.weekdays, 0) * coalesce(levels.weekday, levels.any_day, 0)
            + coalesce(to_run.days - to_run.weekdays, 0) * coalesce(levels.weekend_day, levels.any_day, 0)
        ) as forecast,
        -- Two standard errors of the days to come and of their level, and a fifth of them for changes of plan.
        as_money(sqrt(
            coalesce(pow(2 * levels.spread, 2) * (to_run.days + to_run.days * to_run.days / levels.days), 0)
            + pow(0.2 * cast(forecast - spent_cost as double), 2)
        )) as margin
    from teams
    cross join to_run
    left join levels on teams.team = levels.team
    left join spent on teams.team = spent.team
    left join team_entry on teams.team = team_entry.team
)

select
    run_month.month,
    forecasts.team,
    forecasts.budget,
    forecasts.spent_cost as cost,
    forecasts.spent_cost / nullif(forecasts.budget, 0) as budget_used,
    coalesce(
        list_filter([95, 80, 50], lambda percent: spent_cost > 0 and 100 * round(spent_cost, 2) >= percent * budget)[1],
        0
    ) as threshold,
    case
        when forecasts.budget is null then 'no_budget'
        when round(forecasts.spent_cost, 2) > forecasts.budget then 'over'
        when round(forecasts.forecast, 2) > forecasts.budget then 'at_risk'
        else 'within'
    end as status,
    forecasts.forecast,
    greatest(forecasts.forecast - forecasts.margin, least(forecasts.spent_cost, forecasts.forecast)) as forecast_low,
    forecasts.forecast + forecasts.margin as forecast_high
from forecasts
cross join run_month

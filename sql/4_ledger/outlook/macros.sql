-- These macros forecast cost and set it against a budget, for a month or a year.

create macro expected_cost(ahead, level) as as_money(
    coalesce(ahead.weekdays, 0) * coalesce(level.weekday, level.any_day, 0)
    + coalesce(ahead.days - ahead.weekdays, 0) * coalesce(level.weekend_day, level.any_day, 0)
);
create macro budget_threshold(cost, budget) as
coalesce(list_filter([95, 80, 50], lambda percent: cost > 0 and 100 * round(cost, 2) >= percent * budget)[1], 0);
create macro budget_verdict(cost, forecast, budget) as
case
    when budget is null then 'no_budget'
    when round(cost, 2) > budget then 'over'
    when round(forecast, 2) > budget then 'at_risk'
    else 'within'
end;

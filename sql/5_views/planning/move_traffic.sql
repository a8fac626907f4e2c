-- The traffic that would move, and the time over which it came. One row. Of today, only the hours that were over count.
with total as (
    select
        coalesce(sum(columns('^((unpriced_)?requests|(input|cached|output)_tokens)$')), 0),  -- noqa: AL03
        coalesce(sum(requests) filter (where input_tokens + output_tokens = 0), 0) as tokenless_requests,
        coalesce(exact_sum(weighted_tokens), 0) as weighted_tokens,
        sum(cost) as api_spend
    from move_call
)

select
    total.*,
    by_kind(total, 1) as tokens,
    (select count(*) from day_run) as days,
    periods.hours_run as hours,
    array(
        select distinct coverage.day from coverage
        where kind = 'gateway' and coverage.status <> 'complete' and coverage.day between first_day and last_day
        order by all
    ) as log_gaps,
    array(
        select model_use.model from model_use
        where hosting = 'external' and model_use.model <> planned_move.api
        order by all
    ) as other_apis
from total
cross join planned_move
cross join report_period
inner join periods on report_period.first_day = periods.month

-- The weighted tokens that the host's pods serve already. One row per day of the report.
select
    day,
    exact_sum(weighted_tokens(token_cost, planned_weight)) as weighted_tokens
from token_cost
cross join report_period
inner join planned_weight using (model)
where day between first_day and last_day
group by day

-- The API's traffic in the report's month, weighed as the model would weigh it. One row per day and team.
select
    token_cost.*,
    weighted_tokens(token_cost, planned_weight) as weighted_tokens
from token_cost
cross join report_period
inner join planned_move on token_cost.model = planned_move.api
inner join planned_weight on planned_move.model = planned_weight.model
where day between first_day and last_day

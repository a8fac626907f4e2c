-- The parts of the report's token cost that pay for unused and for unmeasured serving capacity.
-- One row per model and team. They are null if a month was closed before they were worked out.
select
    model,
    team,
    if(bool_or(cost <> 0 and token_cost.unused_cost is null), null, sum(token_cost.unused_cost)) as unused_cost,
    if(bool_or(cost <> 0 and token_cost.unmeasured_cost is null), null, sum(token_cost.unmeasured_cost))
        as unmeasured_cost
from token_cost
cross join report_period
where day between first_day and last_day and hosting = 'self_hosted'
group by model, team

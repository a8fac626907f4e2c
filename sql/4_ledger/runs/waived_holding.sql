-- One row is a row of holding that is refunded, because of how its run ended. The cost of a model's pods and of a
-- pool's is passed on to others already, so it is not. Skipped without waiving_day.
select
    day,
    holding.team,
    holding.cluster,
    holding.namespace,
    holding.node,
    holding.workload,
    holding.resource,
    run_key,
    run_ending.outcome,
    holding.dimension_values,
    holding.has_rate,
    holding.cost,
    holding.actual_cost
from holding
inner join run_ending using (run_key)
inner join waiving_day using (day)
where
    list_contains(waiving_day.waived_outcomes, run_ending.outcome) and holding.cost <> 0
    and holding.model is null and holding.pool is null and not is_pseudo_team(holding.team)

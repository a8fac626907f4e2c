-- Streamed: rollup_cost of the fiscal year so far. The earlier months are there only if some team has a yearly budget.
select * from year_rollup_cost
union all by name
select * from rollup_cost

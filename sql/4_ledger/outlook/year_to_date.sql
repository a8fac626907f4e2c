-- Streamed: One row is a row of rollup_cost in the fiscal year so far. The earlier months are here only if some team
-- has a yearly budget.
select * from year_rollup_cost
union all by name
select * from rollup_cost

-- One row is an amount column of a team that differs between two ways of working out the report's days.
with sides as (
    select
        *,
        -1 as side
    from unrestated_cost
    union all by name
    select
        *,
        1 as side
    from restated_cost
),

amounts as (
    unpivot sides
    on columns(* exclude (day, cluster, namespace, team, currency, side, correction_cost))
    into name cost_column value cost
)

select
    team,
    cost_column
from amounts
inner join report_period on day between first_day and last_day
semi join charge_kind using (cost_column)
group by all
having abs(sum(side * cost)) >= 0.000001

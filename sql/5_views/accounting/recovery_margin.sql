-- What ties recovery_result to the pseudo-teams. One row.
-- `margin` is what the hours that were charged at a rate brought in above their cost. `adjusted` is the true-ups and
-- corrections that no team bears. They have no class, so class_recovery lacks them.
with borne as (
    select
        sum(if(team = '__recovery__', cents(adjustment_cost + correction_cost, unit) - amount, 0)) as margin,
        sum(adjustment_cost + correction_cost) as adjusted
    from team_total
    cross join money_unit
    where is_pseudo_team(team)
)

select
    coalesce(borne.margin, 0) as margin,
    cents(coalesce(borne.adjusted, 0), unit) as adjusted
from borne
cross join money_unit

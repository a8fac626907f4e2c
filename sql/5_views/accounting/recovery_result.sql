-- class_recovery over all classes, in whole cents. One row, which is null without a rate card.
with summed as (
    select
        sum(class_recovery.cost) as cost,
        sum(class_recovery.charged) as charged,
        sum(class_recovery.idle_spread) as idle_spread
    from class_recovery
),

rounded as (
    select
        cents(summed.cost, unit) as cost,
        cents(summed.charged, unit) as charged,
        cents(summed.idle_spread, unit) as idle_spread
    from summed
    cross join money_unit
)

select
    *,
    charged + idle_spread - cost as balance
from rounded

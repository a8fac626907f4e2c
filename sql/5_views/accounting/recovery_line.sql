-- class_recovery in cents that add up to recovery_result. `balance` is worked out from the rounded amounts.
with rounded as (
    select
        class as node_class,
        whole_cents(class_recovery.cost, null, unit, true, class) as cost,
        whole_cents(class_recovery.charged, null, unit, true, class) as charged,
        whole_cents(class_recovery.idle_spread, null, unit, true, class) as idle_spread,
        break_even_gpu_rate
    from class_recovery
    cross join money_unit
)

select
    *,
    charged + idle_spread - cost as balance
from rounded

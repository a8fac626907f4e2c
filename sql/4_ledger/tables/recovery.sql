-- One row sets the month's cost of a class with a rate or a reservation beside what teams were charged for it.
with spread as (
    select uncovered_idle.*
    from uncovered_idle
    semi join spread_charge
        on
            uncovered_idle.day = spread_charge.day
            and uncovered_idle.cluster = spread_charge.cluster
            and coalesce(uncovered_idle.resource = spread_charge.resource, true)
),

amounts as (
    select
        node_class,
        resource,
        has_rate,
        actual_cost as cost,
        holding.cost as charged,
        hours
    from holding
    union all by name
    select
        node_class,
        has_rate,
        cost
    from spare_capacity
    union all by name
    select
        node_class,
        resource,
        cost as charged,
        quantity as hours,
        true as is_reserved
    from reservation_charge
    union all by name
    select
        node_class,
        cost as idle_spread
    from spread
),

classes as (
    select
        node_class as class,
        sum(amounts.cost) as cost,
        coalesce(sum(amounts.charged), 0) as charged,
        coalesce(sum(amounts.charged) filter (where resource <> 'gpu'), 0) as other_charged,
        coalesce(sum(amounts.idle_spread), 0) as idle_spread,
        coalesce(sum(hours) filter (where resource = 'gpu'), 0) as gpu_hours,
        bool_or(amounts.has_rate) as has_rate
    from amounts
    group by node_class
    having bool_or(amounts.has_rate or is_reserved)
)

select
    run_month.month,
    classes.*,
    charged - cost as difference,
    as_rate((cost - other_charged - idle_spread) / nullif(gpu_hours, 0)) as break_even_gpu_rate
from classes
cross join run_month

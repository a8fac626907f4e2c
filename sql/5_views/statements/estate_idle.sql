-- idle_summary, the dearest of each kind first, in cents that add up to the estate's two kinds of idle cost.
with ranked as (
    select
        row_number() over (order by kind = 'reserved_unused', -idle_summary.cost, node_class, team) as place,
        idle_summary.*,
        if(kind = 'unallocated', estate_summary.unallocated_cost, estate_summary.unused_cost) as total
    from idle_summary
    cross join estate_summary
)

select
    ranked.* exclude (total),
    whole_cents(cost, total, unit, kind, place) as amount
from ranked
cross join money_unit

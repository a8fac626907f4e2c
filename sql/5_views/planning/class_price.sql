-- node_price summed for the one day that the planner prices. One row per class, resource and column.
with sums as (
    select
        node_class,
        resource,
        cast(sum(columns('^capacity_hours$|_cost$')) as double)  -- noqa: AL03
    from node_price
    group by node_class, resource
)

select *
from sums
unpivot (amount for part in (capacity_hours, depreciation_cost, energy_cost, opex_cost, site_opex_cost, capital_cost))

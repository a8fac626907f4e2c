-- The one row has the price book's cost for the day before any split or rounding. The ledger must add up to it.
select
    run_day.day,
    (
        select
            as_money(
                coalesce(exact_sum(depreciation_cost + energy_cost + opex_cost + site_opex_cost + capital_cost), 0)
            )
        from node_cost
    ) + (select as_money(coalesce(exact_sum(node_rent.rent), 0)) from node_rent) as cost
from run_day

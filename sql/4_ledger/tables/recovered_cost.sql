-- What the month's charges pay for. One row per month of the cost, kind, part and site or vendor.
with of_nodes as (
    select
        site as origin,
        unnest(['depreciation', 'energy', 'opex']) as part,
        unnest([depreciation_cost, energy_cost, opex_cost + site_opex_cost]) as cost
    from node_price
),

amounts as (
    select
        *,
        'modelled' as kind
    from of_nodes
    union all by name
    select
        'modelled' as kind,
        'external' as part,
        vendor as origin,
        cost
    from external_charge
    union all by name
    select
        'adjustment' as kind,
        part,
        origin,
        cost
    from adjustment
    union all by name
    select
        *,
        'correction' as kind
    from corrected_part
)

select
    run_month.month,
    coalesce(amounts.cost_month, run_month.month) as cost_month,
    amounts.kind,
    amounts.part,
    amounts.origin,
    sum(amounts.cost) as cost
from amounts
cross join run_month
group by all

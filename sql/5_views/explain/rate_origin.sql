-- explained_rate in whole cents. One row per class and resource. `origins` has its parts, which add up to `amount`.
with rates as (
    select
        explained_rate.*,
        money_unit.unit as cent,
        if(abs(cost - actual_cost) < 0.000001, 0, cost - actual_cost) as margin_cost,
        whole_cents(cost, explained_subject.stated_amount, money_unit.unit, true, (node_class, resource)) as amount
    from explained_rate
    cross join explained_subject
    cross join money_unit
),

parts as (
    select
        node_class,
        resource,
        cent,
        amount,
        unnest(range(7)) as place,
        unnest(['depreciation', 'energy', 'opex', 'site_opex', 'capital', 'rental', 'margin']) as origin,
        unnest([depreciation_cost, energy_cost, opex_cost, site_opex_cost, capital_cost, rental_cost, margin_cost])
            as cost
    from rates
),

rounded as (
    select
        node_class,
        resource,
        origin,
        whole_cents(cost, amount, cent, (node_class, resource), place) as part
    from parts
    where cost <> 0
)

select
    node_class,
    resource,
    rates.hours,
    rates.rate,
    rates.actual_rate,
    rates.amount,
    rates.amount - sum(if(rounded.origin = 'margin', rounded.part, 0)) as actual_amount,
    map_from_entries(coalesce(list((rounded.origin, rounded.part)) filter (where rounded.part is not null), []))
        as origins
from rates
left join rounded using (node_class, resource)
group by node_class, resource, rates.hours, rates.rate, rates.actual_rate, rates.amount

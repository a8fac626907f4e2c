-- node_stretch, with a `mark` that tells prices apart. Nodes of a class with the same mark cost the same by the hour.
-- Measured energy and the cost of capital differ from day to day. Where a class has more than four amounts of either
-- in a month, that part of the mark is null, so that these days count as one price.
with stretches as materialized (select * from node_stretch),

node_days as (
    select
        node_class,
        site,
        is_rented,
        day,
        cluster,
        node,
        sum(millionths(depreciation_cost, capacity_hours)) as depreciation,
        sum(millionths(opex_cost, capacity_hours)) as opex,
        sum(millionths(site_opex_cost, capacity_hours)) as site_opex,
        -- A rented node may be there for a minute, and its rounded hours then move the last places of its price.
        sum(millionths(rental_cost, capacity_hours * 100)) as rent,
        sum(millionths(energy_cost, capacity_hours)) as energy,
        sum(millionths(capital_cost, capacity_hours)) as capital,
        millionths(sum(energy_cost), 1) as day_energy,
        millionths(sum(capital_cost), 1) as day_capital
    from node_price
    semi join stretches using (day, cluster, node)
    group by all
),

months as (
    select
        node_class,
        site,
        month_of(day) as month,
        count(distinct day_energy) > 4 as has_daily_energy,
        count(distinct day_capital) > 4 as has_daily_capital
    from node_days
    group by all
)

select
    stretches.*,
    {
        'site': site,
        'is_rented': is_rented,
        'depreciation': depreciation,
        'opex': opex,
        'site_opex': site_opex,
        'rent': rent,
        'energy': if(months.has_daily_energy, null, energy),
        'capital': if(months.has_daily_capital, null, capital)
    } as mark
from stretches
inner join node_days using (node_class, day, cluster, node)
inner join months using (node_class, site)
where months.month = month_of(day)

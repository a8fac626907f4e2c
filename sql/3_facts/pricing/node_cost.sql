-- What a node costs for the day, part by part. One row per node in service.
with yearly as (
    select
        node_id,
        exact_sum(amount * exchange_rate) as opex_per_year
    from node_amount
    where kind = 'opex'
    group by node_id
),

drawn as (
    select
        registered_node.node_id,
        run_day.energy = 'measured' and coalesce(registered_node.gpus, 0) > 0 as is_measured,
        greatest(registered_node.gpus * 24 - coalesce(node_energy.card_hours, 0), 0) as unread_card_hours,
        if(
            is_measured,
            coalesce(node_energy.energy_kwh, 0) + registered_node.host_power_kw * 24
            + (registered_node.power_kw - registered_node.host_power_kw) / registered_node.gpus * unread_card_hours,
            registered_node.power_kw * 24
        ) as energy_kwh
    from registered_node
    cross join run_day
    left join node_energy on registered_node.cluster = node_energy.cluster and registered_node.node = node_energy.node
)

select
    run_day.day,
    registered_node.node_id,
    registered_node.node_class,
    registered_node.site,
    drawn.energy_kwh,
    if(drawn.is_measured, drawn.unread_card_hours, 0) as rated_card_hours,
    node_capital.depreciation_cost,
    drawn.energy_kwh * site_tariff.pue * site_tariff.energy_price * site_tariff.energy_exchange_rate as energy_cost,
    coalesce(yearly.opex_per_year, 0) / opex_calendar.parts_per_year as opex_cost,
    coalesce(site_cost.opex_cost / site_cost.nodes, 0) as site_opex_cost
from registered_node
cross join run_day
cross join opex_calendar
inner join node_capital on registered_node.node_id = node_capital.node_id
inner join drawn on registered_node.node_id = drawn.node_id
inner join site_tariff on registered_node.site = site_tariff.site
left join yearly on registered_node.node_id = yearly.node_id
left join site_cost on registered_node.site = site_cost.site
where registered_node.is_in_service

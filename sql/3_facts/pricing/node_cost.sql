-- One row says what a node in service costs for the day, part by part. Today counts only its finished hours.
with lines as (
    select
        node_amount.node_id,
        node_amount.period,
        node_amount.amount * node_amount.exchange_rate
        * units_of(node_amount.per, registered_node.gpus, registered_node.power_kw) as worth
    from node_amount
    inner join registered_node on node_amount.node_id = registered_node.node_id
    where node_amount.kind = 'opex'
),

opex as (
    select
        node_id,
        exact_sum(if(period = 'year', worth, 0)) as yearly,
        exact_sum(if(period = 'month', worth, 0)) as monthly
    from lines
    group by node_id
),

shared as (
    select
        node_id,
        sorted_sum(site_share.opex_cost) as opex_cost,
        sorted_sum(site_share.opex_per_year) as opex_per_year,
        sorted_sum(site_share.depreciation_cost) as depreciation_cost,
        sorted_sum(site_share.capital_cost) as capital_cost
    from site_share
    group by node_id
),

drawn as (
    select
        registered_node.node_id,
        run_day.energy = 'measured' and coalesce(registered_node.gpus, 0) > 0 as is_measured,
        greatest(registered_node.gpus * run_day.finished_hours - coalesce(node_energy.card_hours, 0), 0)
            as unread_card_hours,
        if(
            is_measured,
            coalesce(node_energy.energy_kwh, 0) + registered_node.host_power_kw * run_day.finished_hours
            + (registered_node.power_kw - registered_node.host_power_kw) / registered_node.gpus * unread_card_hours,
            registered_node.power_kw * run_day.finished_hours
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
    day_share(run_day) * (node_capital.depreciation_cost + coalesce(shared.depreciation_cost, 0)) as depreciation_cost,
    drawn.energy_kwh * site_tariff.pue * site_tariff.energy_price * site_tariff.energy_exchange_rate as energy_cost,
    day_share(run_day)
    * coalesce(opex.yearly / opex_calendar.parts_per_year + opex.monthly / opex_calendar.parts_per_month, 0)
        as opex_cost,
    day_share(run_day) * coalesce(shared.opex_cost, 0) as site_opex_cost,
    day_share(run_day) * (node_capital.capital_cost + coalesce(shared.capital_cost, 0)) as capital_cost,
    coalesce(opex.yearly, 0) as yearly_opex,
    coalesce(opex.monthly, 0) as monthly_opex,
    coalesce(shared.opex_per_year, 0) as site_opex_per_year
from registered_node
cross join run_day
cross join opex_calendar
inner join node_capital on registered_node.node_id = node_capital.node_id
inner join drawn on registered_node.node_id = drawn.node_id
inner join site_tariff on registered_node.site = site_tariff.site
left join opex on registered_node.node_id = opex.node_id
left join shared on registered_node.node_id = shared.node_id
where registered_node.is_in_service

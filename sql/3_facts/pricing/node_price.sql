-- One row gives the price of a node's resource on a day.
-- Cost is exactly capacity × unit price, so that whatever holds the capacity adds up to it.
with shares as (
    select
        node_cost.day,
        node_resource.node_id,
        node_resource.resource,
        node_resource.unit,
        coalesce(
            as_quantity(node_resource.capacity * node_resource.span),
            as_quantity(node_resource.capacity * run_day.finished_hours)
        ) as capacity_hours,
        -- Under `rate: class`, the nodes of one class at a site are priced at their mean.
        if(run_day.rate_policy = 'class', [node_cost.node_class, node_cost.site], [cast(node_cost.node_id as varchar)])
            as price_group,
        exact(node_cost.depreciation_cost * node_resource.share) as depreciation,
        exact(node_cost.energy_cost * node_resource.share) as energy,
        exact(node_cost.opex_cost * node_resource.share) as opex,
        exact(node_cost.site_opex_cost * node_resource.share) as site_opex,
        exact(node_cost.capital_cost * node_resource.share) as capital
    from node_resource
    inner join node_cost on node_resource.node_id = node_cost.node_id
    cross join run_day
),

parts as (
    select
        day,
        node_id,
        resource,
        unit,
        capacity_hours,
        as_money(sum(depreciation) over alike / count(*) over alike) as depreciation,
        as_money(sum(energy) over alike / count(*) over alike) as energy,
        as_money(sum(opex) over alike / count(*) over alike) as opex,
        as_money(sum(site_opex) over alike / count(*) over alike) as site_opex,
        as_money(sum(capital) over alike / count(*) over alike) as capital
    from shares
    window alike as (partition by price_group, resource)
),

-- What rounding the price adds or removes goes to the largest part.
rounded as (
    select
        *,
        depreciation + energy + opex + site_opex + capital as all_parts,
        as_price(all_parts / capacity_hours) as unit_price,
        priced(capacity_hours, unit_price) as cost,
        cost - all_parts as remainder,
        list_position(
            [depreciation, energy, opex, site_opex, capital], greatest(depreciation, energy, opex, site_opex, capital)
        ) as largest
    from parts
)

select
    rounded.day,
    registered_node.cluster,
    registered_node.node,
    rounded.resource,
    registered_node.node_class,
    registered_node.site,
    registered_node.gpu_model,
    rounded.unit,
    rounded.capacity_hours,
    rounded.unit_price,
    rounded.cost,
    rounded.depreciation + if(rounded.largest = 1, rounded.remainder, 0) as depreciation_cost,
    rounded.energy + if(rounded.largest = 2, rounded.remainder, 0) as energy_cost,
    rounded.opex + if(rounded.largest = 3, rounded.remainder, 0) as opex_cost,
    rounded.site_opex + if(rounded.largest = 4, rounded.remainder, 0) as site_opex_cost,
    rounded.capital + if(rounded.largest = 5, rounded.remainder, 0) as capital_cost,
    as_money(0) as rental_cost,
    false as is_rented
from rounded
inner join registered_node on rounded.node_id = registered_node.node_id
union all by name
select * from rented_price

-- One row is a shared cost that no node can take this day: a site's opex, or a shared asset.
with unborne as (
    select
        site_cost.site,
        site_cost.asset,
        site_cost.site in (select node_cost.site from node_cost) as has_nodes,
        list_sort(flatten(list(list_transform(site_cost.lines, lambda one: one.line)))) as line_names,
        sorted_sum(site_cost.opex_cost + site_cost.depreciation_cost + site_cost.capital_cost) as amount
    from site_cost
    where
        site_cost.per is null
        and site_cost.cost_id not in (
            select site_share.cost_id from site_share
            where site_share.weight > 0
        )
    group by site_cost.site, site_cost.asset
)

select
    concat_ws('/', site, asset) as subject,
    case
        when asset is not null
            then
                'No node in service fits the `classes` and `by` of this shared asset. '
                || 'Its depreciation and any cost of capital are charged to nobody.'
        when has_nodes
            then format(
                'No node in service fits the `classes` and `by` of {}. That opex is charged to nobody.',
                array_to_string(line_names, ', ')
            )
        else 'The site has shared opex and no node in service. That opex is charged to nobody.'
    end as message,
    amount
from unborne
where amount > 0

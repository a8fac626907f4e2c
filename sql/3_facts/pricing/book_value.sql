-- One row gives a day's book value and depreciation of a node or a shared asset in service, by the day on which a
-- purchase began. The depreciation schedule is made from it.
with owners as (
    select
        node_id,
        cluster,
        node,
        node_class,
        site,
        true as is_charged
    from registered_node
    where is_in_service
    union all by name
    select
        shared_asset.node_id,
        '__none__' as cluster,
        shared_asset.asset as node,
        '__none__' as node_class,
        shared_asset.site,
        shared_asset.asset in (
            select site_share.asset from site_share
            where site_share.asset is not null and site_share.weight > 0
        ) as is_charged
    from shared_asset
    where shared_asset.is_in_service
)

select
    run_day.day,
    owners.cluster,
    owners.node,
    purchase.first_day as depreciation_from,
    owners.node_class,
    owners.site,
    sum(as_money(purchase.capex)) as capex,
    sum(as_money(purchase.residual_value)) as residual_value,
    sum(as_money(purchase.opening_book_value)) as opening_value,
    sum(as_money(if(owners.is_charged, day_share(run_day) * purchase.depreciation_cost, 0))) as charge,
    sum(as_money(if(owners.is_charged, 0, day_share(run_day) * purchase.depreciation_cost))) as uncharged
from owners
cross join run_day
inner join purchase on owners.node_id = purchase.node_id
group by all

-- One row pairs a bill's item with a model or a rented class that it names, or may be the invoice for.
with sold as (
    select
        item.item_id,
        item.bill,
        item.line_item,
        route.model as target,
        item.line_item is not null and coalesce(
            list_bool_or(list_transform(
                route.model_keys,
                lambda one: one = item.model_key
                -- A family's name, as claude-sonnet, stands for each of its versions.
                or (not route.has_versioned_name and list_has_all(item.model_key, one))
            )),
            false
        ) as is_named,
        route.vendor_cloud is null and not item.is_something_else
        and mentions(concat_ws(' ', item.seller, item.service), route.vendor) as names_vendor,
        case
            when route.is_direct then mentions(item.seller, route.host_owner)
            when item.is_cost_api then route.cloud is null and (is_named or names_vendor or route.vendor is null)
            when route.cloud <> item.cloud then false
            when names_vendor then true
            -- Of the clouds, Azure is the one that sells OpenAI's models without naming them, but for the open ones.
            when item.sells_models
                then
                    route.cloud is not null or coalesce(item.cloud = 'azure', true)
                    or not mentions(route.vendor, 'openai') or mentions(route.address, 'oss')
            else item.cloud is null and not item.is_something_else and mentions(route.address, item.provider)
        end as is_sold,
        is_sold and coalesce(route.is_direct or route.cloud = item.cloud, false) as is_routed
    from bill_item as item
    cross join model_route as route
),

models as (
    select
        item_id,
        bill,
        line_item,
        target,
        bool_or(is_named) as is_named,
        bool_or(is_sold) as is_sold,
        bool_or(is_routed) as is_routed
    from sold
    group by all
)

select
    item_id,
    bill,
    'external' as part,
    target,
    is_named,
    is_routed,
    -- Where a bill tells its models apart, only a model that it never names can hide behind an unknown line item.
    is_sold and (
        is_named or line_item is null
        or not (bool_or(is_named) over (partition by item_id) or bool_or(is_named) over (partition by bill, target))
    ) as may_pay
from models
qualify is_named or may_pay
union all
select distinct
    item.item_id,
    item.bill,
    rent.part,
    rent.target,
    false as is_named,
    false as is_routed,
    true as may_pay
from bill_item as item
cross join outside_estimate as rent
where
    rent.part = 'rented' and item.sells_nodes and not item.is_cost_api
    and coalesce(
        item.cloud = cloud_of(rent.vendor),
        mentions(item.seller, rent.vendor) or (item.cloud is null and mentions(item.service, rent.vendor))
    )

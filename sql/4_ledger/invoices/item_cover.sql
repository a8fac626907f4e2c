-- One row pairs a bill's item with a cover that may take it.
-- A line item goes with the model that it names. A cover without `rows` takes what its models or classes are billed as.
with covers as (
    select distinct
        bill,
        cover,
        part,
        target,
        has_rows,
        is_implied
    from month_cover
),

pairs as (
    select
        bill_item.item_id,
        bill_item.bill,
        bill_item.line_item,
        bill_item.cloud,
        covers.cover,
        covers.has_rows,
        covers.is_implied,
        coalesce(bool_or(item_link.is_named), false) as is_named,
        coalesce(bool_or(item_link.may_pay), false) as may_pay,
        bool_or(
            (covers.bill, covers.target) not in (
                select (named.bill, named.target) from item_link as named
                where named.is_named
            )
            and covers.target not in (
                select model_route.model from model_route
                where model_route.has_versioned_name
            )
        ) as has_alias
    from bill_item
    inner join covers using (bill)
    left join item_link using (item_id, part, target)
    group by all
)

select
    item_id,
    cover,
    is_implied
from pairs
qualify
    case
        when is_named then true
        when
            is_implied or item_id in (
                select item_link.item_id from item_link
                where item_link.is_named and item_link.may_pay
            )
            then false
        when has_rows then true
        when line_item is not null then has_alias
        -- A seller whose names tell nothing is taken to sell just what its bill covers.
        else may_pay or (cloud is null and not bool_or(may_pay) over (partition by bill, cover))
    end

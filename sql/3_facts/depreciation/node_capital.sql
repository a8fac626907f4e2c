-- One row sums all the purchases of a node or a shared asset. A leased node's row is all 0.
-- Later purchases are left out of capex and the GPUs' share, so that a renewal moves no weight and no split.
with purchases as (
    select * from purchase
    union all by name
    select
        node_id,
        0 as capex,
        0 as residual_value,
        0 as depreciation_cost,
        0 as opening_book_value,
        0 as capital_cost
    from registered_node
    where depreciation_years is null
)

select
    node_id,
    sorted_sum(if(since is null, purchases.capex, 0)) as capex,
    sorted_sum(purchases.residual_value) as residual_value,
    coalesce(
        sorted_sum(if(since is null, class_gpu_capex, 0)) / nullif(sorted_sum(if(since is null, class_capex, 0)), 0), 0
    ) as gpu_capex_share,
    sorted_sum(purchases.depreciation_cost) as depreciation_cost,
    sorted_sum(purchases.opening_book_value) as opening_book_value,
    sorted_sum(purchases.capital_cost) as capital_cost
from purchases
group by node_id

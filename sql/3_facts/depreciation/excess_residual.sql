-- One row is a purchase whose residual value is above its capex. Any row fails the day.
-- The two amounts may be in different currencies, so they can only be compared here.
select
    node_id,
    coalesce(node, asset) as name,
    coalesce(node_class, asset) as entry,
    purchase.capex,
    purchase.residual_value
from purchase
left join registered_node using (node_id)
left join shared_asset using (node_id)
where purchase.residual_value > purchase.capex

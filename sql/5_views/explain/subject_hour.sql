-- Streamed: the hours of nodes that the explained team, namespace or model was charged for, as in traced_hour.
select
    day,
    cluster,
    node,
    resource,
    unit_price,
    quantity as hours,
    cost,
    -- The ledger does not say, and node_stretch then looks.
    true as has_rate
from subject_entry
semi join explained_subject using (scope, subject)
where is_current and capacity is not null and not is_service(resource)

-- Streamed: One row is a stored container in an hour. The labels and the node that it lacks are carried from other
-- hours. A saved answer of today may have the running hour, which is left out.
select
    stored.* replace (
        coalesce(
            set_name(stored.labels), set_name(carried_label.labels), stored.controller, carried_label.controller
        ) as controller,
        case
            when carried_label.labels is null then stored.labels
            when is_empty(stored.labels) then carried_label.labels
            else cast(json_merge_patch(carried_label.labels, stored.labels) as varchar)
        end as labels,
        if(is_empty(stored.namespace_labels), carried_label.namespace_labels, stored.namespace_labels)
            as namespace_labels,
        -- A deleted pod leaves one more row, which has no node and holds nothing.
        coalesce(
            stored.node,
            if(greatest(stored.cpu_core_hours, stored.ram_byte_hours, stored.gpu_hours) > 0, carried_node.node, null)
        ) as node
    ),
    unscraped_hour.cluster is not null as is_unscraped
from stored_container as stored
semi join day_hour on epoch_ms(stored.hour) = day_hour.hour_ms
left join carried_label using (cluster, namespace, pod, hour)
left join carried_node using (cluster, namespace, pod)
left join unscraped_hour on stored.cluster = unscraped_hour.cluster and epoch_ms(stored.hour) = unscraped_hour.hour_ms

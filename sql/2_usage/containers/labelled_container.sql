-- Streamed: the stored rows, with the labels that they lack carried from other hours. One row per container and hour.
select
    stored.* replace (
        coalesce(stored.controller, carried_label.controller) as controller,
        coalesce(carried_label.labels, stored.labels) as labels,
        if(is_empty(stored.namespace_labels), carried_label.namespace_labels, stored.namespace_labels)
            as namespace_labels
    ),
    unscraped_hour.cluster is not null as is_unscraped
from stored_container as stored
left join carried_label using (cluster, namespace, pod, hour)
left join unscraped_hour on stored.cluster = unscraped_hour.cluster and epoch_ms(stored.hour) = unscraped_hour.hour_ms

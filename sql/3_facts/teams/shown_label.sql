-- One row says what the source shows on a pod identity for a label key that names the team, a dimension or a rule.
with keys as (
    select unnest(list_append(dimension_labels, team_label)) as label_key from run_day
    union
    select selector_key.label_key
    from selector_key
    inner join selector using (selector_id)
    where selector.subject = 'pod'
)

select
    pod_identity.pod_key,
    pod_identity.cluster,
    pod_identity.namespace,
    pod_identity.workload,
    keys.label_key,
    pod_identity.holds_nothing,
    coalesce(
        pod_label(pod_identity.labels, pod_identity.namespace_labels, keys.label_key),
        if(keys.label_key = 'priority_class', pod_identity.priority_class, null)
    ) as shown,
    spelled_label(pod_identity.namespace_labels, keys.label_key) is not null as is_on_namespace,
    spelled_label(pod_identity.node_labels, keys.label_key) as of_node,
    list_transform(pod_identity.own_labels, lambda own: nullif(trim(spelled_label(own, keys.label_key)), ''))
        as own_values
from pod_identity
cross join keys
where keys.label_key is not null

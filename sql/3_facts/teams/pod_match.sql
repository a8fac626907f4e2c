-- The selectors of which every key matches a pod. One row per pod identity and selector.
select
    pod_identity.pod_key,
    selector.selector_id,
    selector.purpose,
    selector.target,
    selector.place
from pod_identity
cross join selector
inner join selector_key on selector.selector_id = selector_key.selector_id
where selector.subject = 'pod'
group by pod_identity.pod_key, selector.selector_id, selector.purpose, selector.target, selector.place
having bool_and(if(
    selector_key.field = 'account',
    matches_any(pod_identity.accounts, selector_key.globs),
    matches(
        case selector_key.field
            when 'cluster' then pod_identity.cluster
            when 'namespace' then pod_identity.namespace
            when 'workload' then pod_identity.workload
            else pod_label(pod_identity.labels, pod_identity.namespace_labels, selector_key.label_key)
        end,
        selector_key.globs
    )
))

-- These macros read the labels of an engine's series, which they are given as a map.

create macro labels_named(label, names) as list_transform(names, lambda name: label[name]);
create macro first_label(label, names) as list_filter(labels_named(label, names), lambda value: value <> '')[1];
-- Series that differ only in these repeat each other: they come from other scrapes, or from the cards of one engine.
create macro copy_labels() as [
    'job', 'instance', 'service', 'endpoint', 'container', 'prometheus', 'prometheus_replica', 'replica', '__replica__',
    'tp_rank', 'pp_rank', 'moe_ep_rank'
];
create macro is_gauge(kind) as kind in ('running', 'waiting', 'kv_cache');
create macro is_histogram(kind) as kind in ('ttft', 'tpot');
create macro replica_name(holder) as concat_ws('/', holder.cluster, holder.namespace, holder.pod);
-- A Deployment's pods are all alike. Those of other controllers may be the workers of one engine.
create macro is_of_deployment(pod, workload) as
starts_with(pod, workload) and regexp_full_match(substr(pod, length(workload) + 1), '(-[b-df-hj-np-tv-z2-9]{5,10}){2}');

-- These keys identify a row of tagged_cost, with its values of the given dimensions.

create macro workload_key(entry, dimensions) as hash(
    entry.day, entry.kind, entry.cluster, entry.namespace, coalesce(entry.workload, entry.team),
    list_transform(dimensions, lambda name: entry.tags[name])
);
create macro charge_key(entry, dimensions) as
hash(workload_key(entry, dimensions), entry.team, entry.node_class, entry.model);

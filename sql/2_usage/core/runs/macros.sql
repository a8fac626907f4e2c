-- A job that is requeued keeps its id, and a pod can return under its name. Their starts tell the runs apart.
create macro run_name(name, started_ms) as
concat_ws('@', name, strftime(make_timestamp(started_ms * 1000), '%Y-%m-%dT%H:%M:%SZ'));

create macro run_key(cluster, namespace, name, started_ms) as
hash(cluster, namespace, name, cast(started_ms as bigint));

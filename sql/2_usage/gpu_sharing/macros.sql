-- Whether two rows of containers are of one pod. A name can return, also within an hour.
create macro same_pod_and_time(one, other) as
one.cluster = other.cluster and one.node = other.node and one.namespace = other.namespace and one.pod = other.pod
and one.hour_ms = other.hour_ms and one.started_ms < other.ended_ms and other.started_ms < one.ended_ms;

-- This tells whether two rows of containers are of one pod. A pod's name can return, even within an hour.
create macro same_pod_and_time(one, other) as
one.cluster = other.cluster and one.node = other.node and one.namespace = other.namespace and one.pod = other.pod
and one.hour_ms = other.hour_ms and one.started_ms < other.ended_ms and other.started_ms < one.ended_ms;
-- What a pod holds as a whole goes to its container that ran longest in the hour.
create macro stands_for_its_pod(one) as
one.container = arg_max(one.container, (one.running_hours, one.container))
    over (partition by one.cluster, one.node, one.namespace, one.pod, one.hour_ms);
-- Holders overfill a node if they take a quarter of a card more than its class has in an hour.
create macro overfills(card_hours, gpus) as card_hours > gpus + 0.25;
-- A card's name may end in its memory, as in H100 80GB.
create macro named_gb(gpu_model) as nullif(try_cast(regexp_extract(gpu_model, '(\d+) ?G[iI]?B', 1) as integer), 0);

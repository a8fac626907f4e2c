-- One row is an event or a maintenance of a node, or of the machine under a worker pod. One that is open lasts to the
-- day's end. Fills node_outage. Skipped without stored_outage.
with hosts as (
    select
        stored_outage.cluster,
        stored_outage.node as host,
        node_size.node
    from stored_outage
    inner join node_size
        on
            stored_outage.cluster = node_size.cluster and short_name(stored_outage.node) = short_name(node_size.node)
            and may_be_one_host(stored_outage.node, node_size.node) and node_size.is_in_service
    union
    select
        cluster,
        unnest([host, pod]) as host,
        node
    from worker_pod
    where is_worker
)

select
    hosts.cluster,
    hosts.node,
    epoch_ms(stored_outage.started_at) as from_ms,
    least(epoch_ms(stored_outage.ended_at), day_end_ms(usage_day)) as to_ms,
    stored_outage.cause
from stored_outage
inner join hosts on stored_outage.cluster = hosts.cluster and stored_outage.node = hosts.host
cross join usage_day
where to_ms > from_ms

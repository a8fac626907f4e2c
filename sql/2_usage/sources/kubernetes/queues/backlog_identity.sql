-- One row is the identity of the work in a queue, which rules can match by the label `queue`.
-- Fills pod_identity. Skipped without queue_backlog.
select distinct
    hash('queue', cluster, queue) as pod_key,
    cluster,
    '__none__' as namespace,
    queue as workload,
    cast(json_object('queue', queue) as varchar) as labels,
    true as holds_nothing
from queue_backlog
where cards > 0

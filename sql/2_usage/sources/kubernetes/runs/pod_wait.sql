-- One row is the wait of a pod. One that held nothing this day waits for the kinds of card that offer its resource, and
-- of those the ones on which its workload ran, if it did. Fills source_wait. Skipped without waiting_pod.
with containers as (
    select
        cluster,
        namespace,
        pod,
        uid,
        exported_label(pod_sign.labels, 'container') as container,
        lower(label_value(pod_sign.labels, 'resource')) as resource,
        max(pod_sign.reading) as units
    from pod_sign
    semi join waiting_pod using (cluster, namespace, pod, uid)
    where pod_sign.metric = 'request'
    group by all
),

asked as (
    select
        cluster,
        namespace,
        pod,
        uid,
        exact_sum(containers.units * coalesce(offers.cards_each, card_fraction(resource, null))) as cards,
        if(
            cluster in (select resource_offer.cluster from resource_offer),
            list_sort(list_distinct(flatten(list(offers.kinds)))),
            null
        ) as kinds
    from containers
    left join resource_offer as offers using (cluster, resource)
    where gpu_kind(resource) in ('card', 'mig', 'replica', 'slice') and containers.units <= most_devices()
    group by cluster, namespace, pod, uid
),

siblings as (
    select
        cluster,
        container.namespace,
        container.workload,
        list(distinct card_kind(node_size) order by card_kind(node_size)) as kinds
    from container
    semi join gpu_container using (container_id)
    inner join node_size using (cluster, node)
    where node_size.is_in_service
    group by all
),

largest as (
    select
        cluster,
        card_kind(node_size) as kind,
        max(gpus) as gpus
    from node_size
    where is_in_service
    group by all
),

-- A pod must fit one node. One that fits none still waits for what it asked for.
fitting as (
    select
        cluster,
        asked.namespace,
        asked.pod,
        asked.uid,
        list(largest.kind order by largest.kind) as kinds
    from asked
    inner join largest using (cluster)
    where largest.gpus >= asked.cards and coalesce(list_contains(asked.kinds, largest.kind), true)
    group by all
)

select
    cluster,
    waiting_pod.pod_key,
    pod as name,
    waiting_pod.run_key,
    waiting_pod.from_ms as since_ms,
    waiting_pod.from_ms,
    waiting_pod.to_ms,
    1 as jobs,
    coalesce(asked.cards, indirect_request.cards) as cards,
    coalesce(siblings.kinds, fitting.kinds, asked.kinds) as kinds,
    waiting_pod.status
from waiting_pod
left join asked using (cluster, namespace, pod, uid)
left join fitting using (cluster, namespace, pod, uid)
left join indirect_request using (cluster, namespace, pod)
left join siblings using (cluster, namespace, workload)

-- One row is a span in which a node was not ready, cordoned or gone from the cluster, or did not offer all its cards.
-- Fills node_outage. Skipped without state_span.
with states as (
    select
        *,
        lower(label_value(labels, 'node')) as node,
        lower(label_value(labels, 'resource')) as resource
    from state_span
    where starts_with(metric, 'kube_node_')
),

sizes as (
    select * from node_size
    where is_in_service and gpus > 0
),

hours as (
    select
        states.* replace (greatest(from_ms, hour_ms) as from_ms, least(to_ms, hour_ms + 3600000) as to_ms),
        day_hour.hour_ms
    from states
    inner join day_hour on states.from_ms < day_hour.hour_ms + 3600000 and states.to_ms > day_hour.hour_ms
),

offers as (
    select
        *,
        amount * card_fraction(resource, null) as size,
        sum(size) over (partition by cluster, node, hour_ms) as whole
    from offered_resource
    where kind <> 'slice_size'
),

-- A card that has fallen off the bus leaves the capacity too. That shows only where one unit is one card.
plain as (
    select
        cluster,
        node,
        min(offers.resource) as resource
    from offers
    inner join sizes using (cluster, node)
    group by cluster, node
    having
        count(distinct offers.resource) = 1
        and bool_and(
            offers.kind = 'card' and offers.amount <= sizes.gpus and sizes.mig_profile is null
            and coalesce(stated_cards(sizes.gpu_resources, offers.resource), 1) = 1
        )
),

withdrawn as (
    select
        cluster,
        node,
        hours.from_ms,
        hours.to_ms,
        case
            when plain.resource is not null then sizes.gpus - hours.reading
            when offers.amount is not null
                then sizes.gpus * offers.size / offers.whole * (1 - hours.reading / offers.amount)
            when hours.reading = 0 and (cluster, node, hour_ms) not in (
                select (other.cluster, other.node, other.hour_ms) from offers as other
            ) then sizes.gpus
        end as cards
    from hours
    inner join sizes using (cluster, node)
    left join offers using (cluster, node, hour_ms, resource)
    left join plain using (cluster, node, resource)
    -- Under DRA the old resource stays at 0.
    anti join dra_node using (cluster, node)
    where hours.metric = 'kube_node_status_allocatable' and gpu_kind(hours.resource) <> 'slice_size'
),

-- The nodes of a batch scheduler need not be in Kubernetes.
watched as (
    select
        cluster,
        hour_ms,
        min(hours.from_ms) as from_ms,
        max(hours.to_ms) as to_ms
    from hours
    anti join job_cluster using (cluster)
    where metric = 'kube_node_status_condition'
    group by all
),

presence as (
    select
        cluster,
        node,
        hour_ms,
        min(hours.from_ms) as from_ms,
        max(hours.to_ms) as to_ms
    from hours
    where metric = 'kube_node_status_condition'
    group by all
),

absent as (
    select
        cluster,
        node,
        unnest([watched.from_ms, coalesce(presence.to_ms, watched.to_ms)]) as from_ms,
        unnest([coalesce(presence.from_ms, watched.to_ms), watched.to_ms]) as to_ms
    from watched
    inner join sizes using (cluster)
    left join presence using (cluster, node, hour_ms)
    where
        not sizes.is_rented and (
            presence.node is not null
            or (cluster, node, hour_ms) not in (select (one.cluster, one.node, one.hour_ms) from listed_node as one)
        )
)

select
    cluster,
    node,
    from_ms,
    to_ms,
    if(metric = 'kube_node_spec_unschedulable' or contains(labels, 'unschedulable'), 'cordoned', 'not_ready') as cause
from states
where
    case metric
        when 'kube_node_status_condition' then (label_value(labels, 'status') = 'true') = (reading = 0)
        else metric <> 'kube_node_status_allocatable' and reading > 0
    end
union all by name
select
    *,
    'not_offered' as cause
from withdrawn
where cards > 0
union all by name
select
    *,
    'absent' as cause
from absent
-- Two minutes lie within the steps of the scrapes.
where to_ms - from_ms > 120000

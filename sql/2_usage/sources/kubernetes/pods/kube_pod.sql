-- One row says when a pod held its node: from its binding until it succeeded, failed or was gone. Gaps are included.
with hours as (
    select
        pod_id,
        hour_ms,
        any_value(last_ms) as last_ms,
        min(reading * 1000) filter (where metric = 'kube_pod_status_scheduled_time') as scheduled_ms,
        min(reading * 1000) filter (where metric = 'kube_pod_start_time') as start_ms,
        -- A time after the pod's last sample is of another pod of its name, or from a wrong clock.
        max(reading * 1000) filter (where metric = 'kube_pod_completion_time' and reading * 1000 <= last_ms + 60000)
            as completed_ms,
        max(reading * 1000) filter (where metric = 'kube_pod_deletion_timestamp') as deleted_ms,
        bool_and(phase = 'Pending') as is_pending,
        max(reading) filter (where phase in ('Succeeded', 'Failed')) as finished_share,
        exact_sum(if(phase in ('Pending', 'Running', 'Unknown'), reading, 0)) as active_share
    from pod_fact
    where
        metric in (
            'kube_pod_status_scheduled_time', 'kube_pod_start_time', 'kube_pod_completion_time',
            'kube_pod_deletion_timestamp', 'kube_pod_status_phase'
        )
    group by pod_id, hour_ms
),

-- The phases say for what share of an hour's samples a pod ran, which is a time only in an hour without a gap.
last_active as (
    select
        pod_id,
        max(
            greatest(hour_ms, first_ms) + if(kube_hour.share_seen = 1, 1, 0)
            * least(active_share, 1 - coalesce(finished_share, 0))
            * (least(hour_ms + 3600000, hours.last_ms) - greatest(hour_ms, first_ms))
        ) as active_until_ms
    from hours
    inner join listed_pod using (pod_id)
    left join kube_hour using (cluster, hour_ms)
    where active_share > 0
    group by pod_id
),

facts as (
    select
        pod_id,
        -- Without uids, an hour's last value may be of the next pod.
        min(scheduled_ms) filter (where scheduled_ms <= last_ms) as scheduled_ms,
        min(start_ms) filter (where start_ms <= last_ms) as start_ms,
        -- It is set while any container has ended, so it counts only if it stays, and the pod has left its phase.
        max(completed_ms) filter (
            where finished_share > 0 or (active_share < 0.999 and hour_ms >= hour_of(last_ms - 600000))
        ) as completed_ms,
        max(deleted_ms) as deleted_ms,
        bool_and(is_pending) as is_pending,
        min({ 'hour_ms': hour_ms, 'share': finished_share }) filter (where finished_share > 0) as finished
    from hours
    group by pod_id
),

bound as (
    select
        listed_pod.*,
        facts.* exclude (pod_id),
        scrape_interval.interval_ms,
        cast(coalesce(facts.scheduled_ms, facts.start_ms, listed_pod.first_ms) as bigint) as started_ms,
        listed_pod.last_ms + scrape_interval.interval_ms as gone_ms
    from listed_pod
    inner join scrape_interval using (cluster)
    left join facts using (pod_id)
    -- Where pods say when they were bound, one that only waited and does not say so was not.
    qualify
        facts.is_pending is not true or coalesce(facts.scheduled_ms, facts.start_ms) is not null
        or count(facts.scheduled_ms) over (partition by cluster) = 0
),

bindings as (
    select distinct
        cluster,
        node,
        started_ms
    from bound
),

ends as (
    select
        bound.*,
        greatest(bound.finished.hour_ms, bound.first_ms) as finished_from_ms,
        least(bound.finished.hour_ms + 3600000, bound.gone_ms) as finished_to_ms,
        case
            -- A container that was lost with its node has no end, and the time is then that of an earlier one.
            when bound.completed_ms + 600000 > coalesce(last_active.active_until_ms, 0)
                then least(bound.completed_ms, bound.gone_ms)
            -- A pod that its node rejected or evicted has no completion time.
            when bound.finished.share = 1 and finished_from_ms = bound.first_ms then bound.started_ms
            when bound.finished is not null
                then finished_to_ms - bound.finished.share * (finished_to_ms - finished_from_ms)
            -- The pod went between two scrapes: by its deadline, or before another pod could take its place.
            else least(
                bound.gone_ms, greatest(coalesce(bound.deleted_ms, bound.gone_ms), bound.last_ms), successor.started_ms
            )
        end as ended_ms
    from bound
    left join last_active using (pod_id)
    asof left join bindings as successor
        on bound.cluster = successor.cluster and bound.node = successor.node and bound.last_ms < successor.started_ms
)

select
    pod_id,
    cluster,
    node,
    namespace,
    pod,
    priority_class,
    interval_ms,
    started_ms,
    cast(ended_ms as bigint) as ended_ms
from ends
where ended_ms > started_ms

-- One row is a pod that kube-state-metrics saw, on a node or not. Its outcome is null unless something says how it
-- ended. Skipped without pod_sign.
with of_series as (
    select
        cluster,
        namespace,
        pod,
        uid,
        metric,
        labels,
        min(pod_sign.hour_ms) as first_hour_ms,
        max(pod_sign.hour_ms) as last_hour_ms,
        min(pod_sign.first_ms) as first_ms,
        max(pod_sign.last_ms) as last_ms,
        min(pod_sign.interval_ms) as interval_ms,
        arg_max(pod_sign.reading, pod_sign.hour_ms) as reading
    from pod_sign
    group by all
),

signs as (
    select
        *,
        coalesce(label_value(labels, 'phase'), label_value(labels, 'reason')) as word,
        metric in ('kube_pod_info', 'request') as is_timed,
        cast(reading * 1000 as bigint) as at_ms
    from of_series
),

pods as (
    select
        cluster,
        namespace,
        pod,
        uid,
        max(label_value(labels, 'created_by_kind')) as creator_kind,
        max(nullif(label_value(labels, 'created_by_name'), '<none>')) as creator_name,
        max(label_value(labels, 'priority_class')) as priority_class,
        min(signs.first_ms) filter (where is_timed) as first_ms,
        max(last_ms) filter (where is_timed) + coalesce(min(interval_ms) filter (where is_timed), 0) as gone_ms,
        min(signs.first_ms) filter (where is_timed and exported_label(labels, 'node') is not null) as placed_ms,
        min(at_ms) filter (where metric = 'kube_pod_created') as created_ms,
        min(at_ms) filter (where metric = 'kube_pod_status_scheduled_time') as scheduled_ms,
        min(at_ms) filter (where metric = 'kube_pod_start_time') as start_ms,
        max(at_ms) filter (where metric = 'kube_pod_completion_time') as completed_ms,
        min(first_hour_ms) filter (where metric = 'kube_pod_deletion_timestamp') as deleted_hour_ms,
        bool_or(word in ('Running', 'Succeeded')) as has_run,
        max({ 'hour_ms': last_hour_ms, 'share': reading }) filter (where word = 'Pending') as pending,
        min({ 'hour_ms': first_hour_ms, 'phase': word }) filter (where word in ('Succeeded', 'Failed')) as finished,
        bool_or(word = 'OOMKilled') as is_out_of_memory,
        min(first_hour_ms) filter (where word in ('DeletionByTaintManager', 'DeletionByPodGC', 'NodeLost'))
            as lost_hour_ms,
        min(first_hour_ms) filter (
            where word in ('Evicted', 'PreemptionByScheduler', 'EvictionByEvictionAPI', 'TerminationByKubelet')
        ) as evicted_hour_ms
    from signs
    group by cluster, namespace, pod, uid
    having bool_or(is_timed)
),

deadlines as (
    select
        cluster,
        label_value(labels, 'namespace') as namespace,
        label_value(labels, 'job_name') as creator_name,
        'Job' as creator_kind,
        min(from_ms) as deadline_ms
    from state_span
    where metric = 'kube_job_status_failed'
    group by all
),

timed as (
    select
        pods.*,
        deadlines.deadline_ms,
        greatest(pending['hour_ms'], first_ms) as pending_from_ms,
        if(finished is null, null, least(completed_ms, gone_ms)) as finished_ms,
        -- What happens to a pod after it has finished says nothing of how it did.
        coalesce(finished['hour_ms'], gone_ms) as last_hour_ms,
        count(scheduled_ms) over (partition by cluster) > 0 as are_bindings_known
    from pods
    left join deadlines using (cluster, namespace, creator_kind, creator_name)
)

select
    cluster,
    namespace,
    pod,
    uid,
    creator_kind,
    creator_name,
    priority_class,
    first_ms,
    created_ms,
    scheduled_ms,
    -- A scrape may put its own node on a pod that has none.
    coalesce(
        scheduled_ms, start_ms, if(has_run or pending is null or not are_bindings_known, placed_ms, null)
    ) as bound_ms,
    coalesce(
        pending_from_ms + cast(pending.share * (least(pending.hour_ms + 3600000, gone_ms) - pending_from_ms) as bigint),
        if(finished is null, gone_ms, first_ms)
    ) as pending_until_ms,
    if(completed_ms is null, null, finished_ms) as ended_ms,
    case
        when lost_hour_ms <= last_hour_ms then 'node_failed'
        when evicted_hour_ms <= last_hour_ms then 'preempted'
        when finished.phase = 'Failed' and is_out_of_memory then 'out_of_memory'
        -- A Job deletes the pods that are running at its deadline.
        when coalesce(finished_ms, gone_ms) > deadline_ms - 120000 and first_ms < deadline_ms then 'timed_out'
        -- A pod that is deleted passes through a last phase, which only says how it took the signal.
        when deleted_hour_ms <= finished.hour_ms and gone_ms - finished_ms <= 300000 then null
        when finished.phase = 'Failed' then 'failed'
        when finished.phase = 'Succeeded' then 'completed'
    end as outcome
from timed

-- One row is a workload that holds cards which have been idle for waste.idle_minutes or more. Before the last hour,
-- only whole idle hours count. `is_earlier` says that nothing shows when it began, so it may have been earlier.
with peaks as (
    select
        cluster,
        idle_series.device,
        idle_series.namespace,
        idle_series.pod,
        earlier_peak.hour_ms,
        -- GPU_UTIL counts only where there is no engine activity.
        arg_min(earlier_peak.peak * idle_series.scale, idle_series.kind) as activity
    from idle_series
    inner join earlier_peak using (cluster, metric, labels)
    group by all
),

counted_back as (
    select
        peaks.*,
        last_hour.hour_ms - 3600000 * row_number() over backwards = peaks.hour_ms
        and bool_and(peaks.activity < last_hour.idle_below) over backwards as is_unbroken
    from peaks
    cross join last_hour
    window backwards as (partition by cluster, device, namespace, pod order by peaks.hour_ms desc)
),

earlier as (
    select
        cluster,
        device,
        namespace,
        pod,
        min(hour_ms) as since_ms
    from counted_back
    where is_unbroken
    group by all
),

-- Nothing is known of a cluster's cards before this.
edges as (
    select
        cluster,
        min(at_ms) as edge_ms
    from (
        select
            cluster,
            hour_ms as at_ms
        from earlier_peak
        union all
        select
            gpu_container.cluster,
            greatest(min(activity_span.from_ms), min(gpu_container.hour_ms)) as at_ms
        from activity_span
        inner join container_series using (series_id, hour_ms)
        inner join gpu_container using (container_id)
        group by all
    ) as firsts
    group by cluster
),

seen as (
    select
        idle_card.* exclude (since_ms),
        -- A first scrape comes a little after the hour, so up to two minutes there are no break.
        least(idle_card.since_ms, if(idle_card.since_ms <= last_hour.hour_ms + 120000, earlier.since_ms, null))
            as since_ms
    from idle_card
    cross join last_hour
    left join earlier using (cluster, device, namespace, pod)
),

continued as (
    select
        cluster,
        device,
        namespace,
        pod,
        min(epoch_ms(earlier_episode.started_at)) as since_ms
    from seen
    inner join earlier_episode using (cluster, device, namespace, pod)
    where epoch_ms(earlier_episode.ended_at) >= seen.since_ms - 120000
    group by all
),

-- An hour's peak does not show when in that hour the run began.
starts as (
    select
        cluster,
        gpu_container.namespace,
        gpu_container.pod,
        max(source_run.started_ms) as started_ms
    from gpu_container
    inner join container_run using (container_id)
    inner join source_run using (cluster, run_key)
    group by all
),

cards as (
    select
        seen.* exclude (since_ms),
        least(seen.since_ms, continued.since_ms) as found_ms,
        least(greatest(found_ms, starts.started_ms), seen.since_ms + 3600000) as since_ms,
        found_ms > coalesce(starts.started_ms + 120000, 0) and if(
            continued.since_ms < seen.since_ms,
            -- An episode begins anew with each month.
            found_ms <= epoch_ms(month_of(epoch_ms(found_ms))) + 120000,
            found_ms <= edges.edge_ms + 120000
        ) as is_earlier
    from seen
    left join continued using (cluster, device, namespace, pod)
    left join starts using (cluster, namespace, pod)
    left join edges using (cluster)
)

select
    pod_owner.team,
    cluster,
    namespace,
    pod_owner.workload,
    as_quantity(exact_sum(cards.fraction)) as gpus,
    as_money(exact_sum(cards.fraction * coalesce(pod_rate.rate, held_price.unit_price))) as cost_per_hour,
    make_timestamp(min(cards.since_ms) * 1000) as since,
    arg_min(cards.is_earlier, (cards.since_ms, not cards.is_earlier)) as is_earlier
from cards
cross join last_hour
inner join pod_owner using (pod_key, cluster, namespace)
inner join held_price using (cluster, node)
left join pod_rate using (pod_key, node_class, resource)
where
    held_price.resource = 'gpu'
    and last_hour.end_ms - cards.since_ms >= least(last_hour.idle_minutes, if(cards.is_earlier, 55, null)) * 60000
group by all
order by cost_per_hour desc, cluster asc, namespace asc, pod_owner.workload asc

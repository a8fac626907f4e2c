-- One row is a span in which a queue had work without pods. Its figure includes the pods behind its gate, which wait
-- under their own names, so those are taken off hour by hour. Fills source_wait. Skipped without queue_backlog.
with gated as (
    select
        cluster,
        day_hour.hour_ms,
        exact_sum(pod_wait.cards * ms_to_hours(overlap_ms(
            waiting_pod.from_ms, waiting_pod.gated_until_ms, day_hour.hour_ms, day_hour.hour_ms + 3600000
        ))) as hours
    from waiting_pod
    inner join pod_wait using (cluster, pod_key, from_ms, to_ms)
    cross join day_hour
    where waiting_pod.pod = pod_wait.name and waiting_pod.gated_until_ms > waiting_pod.from_ms
    group by all
)

select
    cluster,
    hash('queue', cluster, queue_backlog.queue) as pod_key,
    queue_backlog.since_ms,
    queue_backlog.from_ms,
    queue_backlog.to_ms,
    1 as jobs,
    round(queue_backlog.cards * (1 - coalesce(gated.hours, 0) / sum(
        exact(queue_backlog.cards * ms_to_hours(queue_backlog.to_ms - queue_backlog.from_ms))
    ) over (partition by cluster, hour_ms)), 6) as cards,
    offers.kinds,
    if(queue_backlog.to_ms >= day_end_ms(usage_day), 'waiting', null) as status
from queue_backlog
cross join usage_day
left join gated using (cluster, hour_ms)
left join resource_offer as offers using (cluster, resource)
where queue_backlog.cards > 0

-- One row says what a cluster's sources showed of the last hour. A source that stopped over five minutes before
-- its end does not show what is going on.
with measured as (
    select gpu_series.cluster from activity_span
    inner join gpu_series using (series_id)
    where activity_span.to_ms >= (select last_hour.end_ms from last_hour)
),

scraped as (
    select distinct cluster from stored_state
    where last_ms >= (select last_hour.end_ms - 300000 from last_hour)
)

select
    cluster,
    cluster_hour.share_seen >= 55 / 60 as shows_holders,
    shows_holders and cluster in (select measured.cluster from measured) as shows_use,
    cluster_source.pod_source is null or scraped.cluster is not null as is_current,
    coalesce(cluster_sight.shows_health, false) and is_current and shows_holders as shows_health,
    coalesce(cluster_sight.shows_waiting, false) and is_current and shows_holders as shows_waiting,
    cluster in (select card_hour.cluster from card_hour) as has_gpus
from cluster_hour
inner join cluster_source using (cluster)
semi join last_hour using (hour_ms)
semi join node_capacity using (cluster)
left join scraped using (cluster)
left join cluster_sight using (cluster, hour_ms)
order by cluster

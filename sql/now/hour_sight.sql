-- One row says what a cluster's sources showed of the last hour.
with measured as (
    select gpu_series.cluster from activity_span
    inner join gpu_series using (series_id)
    semi join last_hour using (hour_ms)
)

select
    cluster,
    cluster_hour.is_good as shows_holders,
    cluster in (select measured.cluster from measured) as shows_use,
    coalesce(cluster_sight.shows_health, false) as shows_health,
    coalesce(cluster_sight.shows_waiting, false) as shows_waiting,
    cluster in (select card_hour.cluster from card_hour) as has_gpus
from cluster_hour
semi join last_hour using (hour_ms)
semi join node_capacity using (cluster)
left join cluster_sight using (cluster, hour_ms)
order by cluster

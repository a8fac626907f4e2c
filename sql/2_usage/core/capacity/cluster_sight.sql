-- One row says whether all of a cluster's sources show health and waiting in an hour. Without a row, none does.
with sources as (
    select
        cluster,
        count(*) as all_sources
    from holding_source
    group by cluster
)

select
    cluster,
    hour_ms,
    count(distinct is_of_jobs) filter (where shows = 'health') = any_value(all_sources) as shows_health,
    count(distinct is_of_jobs) filter (where shows = 'waiting') = any_value(all_sources) as shows_waiting
from source_sight
inner join sources using (cluster)
group by cluster, hour_ms

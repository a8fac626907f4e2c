-- One row is a GPU node that was out of service, wholly or in part, when the last hour ended, with its cards that
-- were not held. `is_earlier` says that this was so from the first sample that was read.
with edges as (
    select
        cluster,
        min(first_ms) as edge_ms
    from stored_state
    group by cluster
),

unheld as (
    select
        cluster,
        node,
        max(cards) as cards
    from down_span
    where to_ms >= (select last_hour.end_ms from last_hour)
    group by all
)

select
    cluster,
    outage_period.node,
    as_quantity(coalesce(max(unheld.cards), 0)) as gpus,
    string_agg(distinct outage_period.cause, ', ' order by outage_period.cause) as cause,
    make_timestamp(min(outage_period.from_ms) * 1000) as since,
    coalesce(abs(min(outage_period.from_ms) - min(edges.edge_ms)) <= 660000, false) as is_earlier
from outage_period
cross join last_hour
left join edges using (cluster)
left join unheld using (cluster, node)
where outage_period.from_ms < last_hour.end_ms and outage_period.to_ms >= last_hour.end_ms
group by all
order by cluster, outage_period.node

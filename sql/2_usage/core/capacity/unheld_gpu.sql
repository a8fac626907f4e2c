-- One row says how many of the card-hours that nobody held of a node were down or stranded. The rest was free, but for
-- the hours in which a source could not show health or waiting.
with down as (
    select
        cluster,
        node,
        hour_ms,
        sum(exact(cards * ms_to_hours(to_ms - from_ms))) as hours
    from down_span
    group by all
),

hours as (
    select
        cluster,
        card_hour.node,
        least(coalesce(down.hours, 0), card_hour.idle_hours) as down_hours,
        card_hour.idle_hours - down_hours as up_hours,
        exact(up_hours * least(coalesce(
            stranded_hour.hours / nullif(sum(up_hours) over (partition by cluster, kind, hour_ms), 0), 0
        ), 1)) as stranded_hours,
        coalesce(cluster_sight.shows_health, false) as shows_health,
        coalesce(cluster_sight.shows_waiting, false) as shows_waiting
    from card_hour
    left join down using (cluster, node, hour_ms)
    left join stranded_hour using (cluster, kind, hour_ms)
    left join cluster_sight using (cluster, hour_ms)
    where card_hour.idle_hours > 0
)

select
    cluster,
    node,
    as_quantity(sum(hours.down_hours)) as down_hours,
    as_quantity(sum(hours.stranded_hours)) as stranded_hours,
    as_quantity(sum(if(shows_health and shows_waiting, up_hours - hours.stranded_hours, 0))) as surely_free_hours,
    bool_and(shows_health) as is_health_known,
    bool_and(shows_waiting) as is_waiting_known
from hours
group by cluster, node

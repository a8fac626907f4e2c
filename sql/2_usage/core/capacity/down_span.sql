-- One row is a span within an hour in which some cards of a node were down: out of service, and not held. Outages that
-- overlap count once. Skipped without node_outage.
with outages as (
    select
        cluster,
        node,
        hour_ms,
        greatest(from_ms, hour_ms) as from_ms,
        least(to_ms, hour_ms + 3600000) as to_ms,
        exact(coalesce(node_outage.cards, most_devices())) as cards
    from node_outage
    inner join day_hour on node_outage.from_ms < day_hour.hour_ms + 3600000 and node_outage.to_ms > day_hour.hour_ms
),

edges as (
    select
        cluster,
        node,
        hour_ms,
        unnest([from_ms, to_ms]) as at_ms,
        unnest([cards, -cards]) as out_step,
        0 as held_step
    from outages
    union all
    select
        cluster,
        node,
        hour_ms,
        unnest([from_ms, to_ms]) as at_ms,
        0 as out_step,
        unnest([cards, -cards]) as held_step
    from held_span
    semi join outages using (cluster, node, hour_ms)
),

levels as (
    select
        cluster,
        node,
        hour_ms,
        at_ms as from_ms,
        lead(at_ms) over in_time as to_ms,
        sum(sum(out_step)) over in_time as out_cards,
        sum(sum(held_step)) over in_time as held_cards
    from edges
    group by cluster, node, hour_ms, at_ms
    window in_time as (partition by cluster, node, hour_ms order by at_ms)
)

select
    levels.cluster,
    card_hour.node,
    levels.hour_ms,
    levels.from_ms,
    levels.to_ms,
    least(levels.out_cards, card_hour.gpus - levels.held_cards) as cards
from levels
inner join card_hour
    on
        levels.cluster = card_hour.cluster and levels.node = card_hour.reported_node
        and levels.hour_ms = card_hour.hour_ms
where cards > 0 and card_hour.idle_hours > 0

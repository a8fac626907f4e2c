-- The cards that an exporter shows on a node, in the hour or the nearest: a gap changes no card's layout.
-- One row per such node and hour.
select
    node_card.cluster,
    node_card.node,
    day_hour.hour_ms,
    arg_min(node_card, nearness(node_card.hour_ms, day_hour.hour_ms)) as seen
from node_card
cross join day_hour
group by all

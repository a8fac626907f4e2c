-- One row gives the card-hours of a kind that were stranded in an hour: at each moment, the lesser of the free cards
-- and those waited for. Work that could take several kinds counts once, against what the rest leaves free.
-- Skipped without queued_work.
with waits as (
    select
        cluster,
        kinds,
        unnest(range(hour_of(from_ms), to_ms, 3600000)) as hour_ms,
        from_ms,
        to_ms,
        exact(cards * jobs) as cards
    from queued_work
    where len(kinds) > 0
),

-- A node of which no card is known to be free has none to strand.
nodes as (
    select * from card_hour
    semi join waits using (cluster, hour_ms)
    where idle_hours > 0
),

-- Free cards and wanted cards are both levels. `kinds` has one kind for a level of free cards.
spans as (
    select
        cluster,
        hour_ms,
        false as is_free,
        kinds,
        greatest(from_ms, hour_ms) as from_ms,
        least(to_ms, hour_ms + 3600000) as to_ms,
        cards
    from waits
    union all
    select
        cluster,
        hour_ms,
        true as is_free,
        [kind] as kinds,
        hour_ms as from_ms,
        hour_ms + 3600000 as to_ms,
        capacity_hours as cards
    from nodes
    union all
    select
        nodes.cluster,
        nodes.hour_ms,
        true as is_free,
        [nodes.kind] as kinds,
        held_span.from_ms,
        held_span.to_ms,
        -held_span.cards as cards
    from held_span
    inner join nodes
        on
            held_span.cluster = nodes.cluster and held_span.node = nodes.reported_node
            and held_span.hour_ms = nodes.hour_ms
    union all
    select
        cluster,
        hour_ms,
        true as is_free,
        [nodes.kind] as kinds,
        down_span.from_ms,
        down_span.to_ms,
        -exact(down_span.cards) as cards
    from down_span
    inner join nodes using (cluster, node, hour_ms)
),

levels as (
    select
        cluster,
        hour_ms,
        is_free,
        kinds,
        hash(cluster, hour_ms, is_free, kinds) as level_id
    from spans
    group by cluster, hour_ms, is_free, kinds
),

edges as (
    select
        cluster,
        hour_ms,
        hash(cluster, hour_ms, is_free, kinds) as level_id,
        unnest([from_ms, to_ms]) as at_ms,
        unnest([cards, -cards]) as step
    from spans
),

steps as (
    select
        level_id,
        at_ms,
        sum(edges.step) as step
    from edges
    group by all
),

moments as (
    select
        cluster,
        hour_ms,
        at_ms,
        lead(at_ms) over (partition by cluster, hour_ms order by at_ms) - at_ms as lasts_ms
    from edges
    group by cluster, hour_ms, at_ms
),

cards as (
    select
        moments.*,
        levels.level_id,
        levels.is_free,
        levels.kinds,
        cast(sum(steps.step) over (partition by level_id order by at_ms) as double) as cards
    from moments
    inner join levels using (cluster, hour_ms)
    left join steps using (level_id, at_ms)
    qualify cards > 1e-9 and moments.lasts_ms is not null
),

of_kinds as (
    select
        cluster,
        hour_ms,
        at_ms,
        lasts_ms,
        kinds[1] as kind,
        max(if(is_free, cards.cards, 0)) as free,
        least(free, max(if(is_free, 0, cards.cards))) as stranded
    from cards
    where len(kinds) = 1
    group by cluster, hour_ms, at_ms, lasts_ms, kind
),

shares as (
    select
        cluster,
        at_ms,
        of_kinds.kind,
        exact(least(cards.cards / sum(exact(free - stranded)) over (partition by cards.level_id, at_ms), 1)) as share
    from cards
    inner join of_kinds using (cluster, at_ms)
    where len(cards.kinds) > 1 and list_contains(cards.kinds, of_kinds.kind) and free > stranded
),

shared as (
    select
        cluster,
        at_ms,
        kind,
        least(sum(shares.share), 1) as share
    from shares
    group by all
)

select
    cluster,
    kind,
    hour_ms,
    exact_sum((stranded + (free - stranded) * coalesce(shared.share, 0)) * ms_to_hours(lasts_ms)) as hours
from of_kinds
left join shared using (cluster, at_ms, kind)
group by cluster, kind, hour_ms

-- Streamed: One row is an hour of a node or a disk to store. Of two readings, the longer wins, then the newer.
with both_fetches as (
    select
        *,
        true as is_fresh
    from fetched_asset
    union all by name
    select
        *,
        false as is_fresh
    from held_asset
)

select * replace (masked_labels(labels) as labels) from both_fetches
qualify
    row_number() over (partition by hour, kind, name order by minutes desc, is_fresh desc, both_fetches.labels asc) = 1

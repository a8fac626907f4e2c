-- Streamed: One row is an hour of a series to store, with its samples as lists. A card's hour of a metric comes from
-- the new fetch, unless that has fewer samples.
with fresh as (
    select
        *,
        coalesce(label_value(labels, 'UUID'), '') as card
    from fetched_sample
),

held as (
    select
        *,
        coalesce(label_value(labels, 'UUID'), '') as card
    from held_sample
),

held_size as (
    select
        hour,
        metric,
        coalesce(label_value(labels, 'UUID'), '') as card,
        sum(len(times_ms)) as samples
    from held_sample
    group by all
),

fresh_size as (
    select
        hour,
        metric,
        coalesce(label_value(labels, 'UUID'), '') as card,
        sum(len(times_ms)) as samples
    from fetched_sample
    where (select count(*) from held_sample) > 0
    group by all
),

kept as (
    select
        hour,
        metric,
        card
    from held_size
    left join fresh_size using (hour, metric, card)
    where coalesce(fresh_size.samples, 0) < held_size.samples
),

merged as not materialized (
    select held.* from held semi join kept using (hour, metric, card)
    union all by name
    select fresh.* from fresh anti join kept using (hour, metric, card)
)

select * replace (masked_labels(labels) as labels) from merged

-- Streamed: One row is a series of kube-state-metrics or cAdvisor to store, with its entries as lists.
-- An entry sums up an hour, from its first sample to its last. The nodes' heartbeats have one for each sample.
-- An hour comes from the new fetch, unless what is held covers more of it.
with both_fetches as not materialized (
    select
        * replace (masked_labels(labels) as labels),
        true as is_fresh
    from fetched_kube
    union all by name
    select
        *,
        false as is_fresh
    from held_kube
),

keyed as not materialized (
    select
        *,
        hash(metric, labels) as series_key
    from both_fetches
),

shared as (
    select
        series_key,
        min(hash(first_ms, last_ms)) <> max(hash(first_ms, last_ms)) as differs
    from keyed
    where (select count(*) from held_kube) > 0
    group by series_key
    having count(*) > 1
),

entries as (
    select
        series_key,
        is_fresh,
        unnest(first_ms) as first_ms,
        unnest(last_ms) as last_ms,
        unnest(readings) as reading
    from keyed
    inner join shared using (series_key)
    where shared.differs
),

hours as (
    select
        series_key,
        is_fresh,
        hour_of(first_ms) as hour_ms,
        count(*) as entry_count,
        max(last_ms) - min(first_ms) as covered_ms
    from entries
    group by all
),

chosen as (
    select
        series_key,
        hour_ms,
        arg_max(is_fresh, (entry_count, covered_ms, is_fresh)) as is_fresh
    from hours
    group by all
),

mixed as (
    select
        entries.series_key,
        list_sort(list({ 'first_ms': first_ms, 'last_ms': last_ms, 'reading': reading })) as kept
    from entries
    semi join chosen
        on
            entries.series_key = chosen.series_key and entries.is_fresh = chosen.is_fresh
            and hour_of(entries.first_ms) = chosen.hour_ms
    group by entries.series_key
)

select
    keyed.metric,
    keyed.labels,
    coalesce(list_transform(mixed.kept, lambda one: one['first_ms']), keyed.first_ms) as first_ms,
    coalesce(list_transform(mixed.kept, lambda one: one['last_ms']), keyed.last_ms) as last_ms,
    coalesce(list_transform(mixed.kept, lambda one: one['reading']), keyed.readings) as readings
from keyed
left join shared using (series_key)
left join mixed using (series_key)
where keyed.is_fresh or shared.series_key is null

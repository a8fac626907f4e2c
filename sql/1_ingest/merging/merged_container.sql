-- Streamed: One row is an hour of a container to store. An hour comes from the new fetch, unless that has fewer
-- containers or minutes than what is stored, or has lost the labels.
with fresh as (
    select * from fetched_container
    qualify row_number() over (
        partition by hour, node, namespace, pod, container
        order by minutes desc, cpu_core_hours desc, ram_byte_hours desc, gpu_hours desc, labels asc
    ) = 1
),

fresh_size as (
    select
        hour,
        count(*) as containers,
        bool_or(not is_empty(labels)) as has_labels,
        exact_sum(minutes) as minutes
    from fresh
    group by hour
),

held_size as (
    select
        hour,
        count(*) as containers,
        bool_or(not is_empty(labels)) as has_labels,
        exact_sum(minutes) as minutes
    from held_container
    group by hour
),

kept as (
    select held_size.hour
    from held_size
    left join fresh_size on held_size.hour = fresh_size.hour
    where
        fresh_size.hour is null
        or fresh_size.containers < held_size.containers
        or fresh_size.minutes < held_size.minutes
        or (held_size.has_labels and not fresh_size.has_labels and fresh_size.minutes = held_size.minutes)
),

merged as not materialized (
    select held_container.* from held_container semi join kept on held_container.hour = kept.hour
    union all by name
    select fresh.* from fresh anti join kept on fresh.hour = kept.hour
)

select
    * replace (
        masked(namespace) as namespace,
        masked_pod(pod) as pod,
        masked(controller) as controller,
        masked_labels(labels) as labels,
        masked_labels(namespace_labels) as namespace_labels,
        masked_labels(gpu_annotations) as gpu_annotations
    )
from merged

-- The hours in which OpenCost's own metrics were not scraped. It then answers from kube-state-metrics alone, without
-- labels, storage classes, Deployments, or use above requests. One row per cluster and such hour.
with hours as (
    select
        cluster,
        epoch_ms(hour) as hour_ms,
        bool_and(is_empty(labels) and is_empty(namespace_labels)) as is_bare,
        bool_and(coalesce(labels, 'null') = 'null') as is_null
    from stored_container
    where container <> '__unmounted__'
    group by all
)

select
    cluster,
    hour_ms
from hours
qualify is_bare and (is_null or not bool_and(is_bare) over (partition by cluster))

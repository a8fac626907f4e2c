-- GPU time in physical card-hours. One row per container and hour that held any.
with held as (
    select
        container_id,
        exact_sum(unit_hours * cards_each) as card_hours,
        bool_or(is_mig) as is_mig,
        bool_or(is_time_sliced) as is_time_sliced
    from sized_device
    where cards_each > 0
    group by container_id
)

select
    container.container_id,
    container.cluster,
    container.node,
    container.namespace,
    container.pod,
    container.container,
    container.pod_key,
    container.job_id,
    container.hour_ms,
    container.started_ms,
    container.ended_ms,
    held.card_hours,
    held.is_mig,
    held.is_time_sliced
from container
inner join held on container.container_id = held.container_id
where held.card_hours > 0

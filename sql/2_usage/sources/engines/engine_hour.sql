-- One row says what a replica held and served in an hour. It has a row also for an hour in which it ran unseen, whose
-- counts are null. `model` is set only where a model's engine_metrics select its series. Skipped without engine_series.
with served as (
    select
        replica,
        hour_ms,
        model,
        min(served_name) as served_name,
        min(engine) as engine,
        max(role) as role,
        max(seen_hours) as seen_hours,
        bool_or(has_written) as has_written,
        bool_or(omits_cached) as omits_cached,
        not bool_or(has_restarted or is_spread) as is_steady,
        cast(sum(columns('^(requests|\w+_tokens|busy_samples)$')) as bigint),  -- noqa: AL03
        sum(columns('_seconds$')),  -- noqa: AL03
        exact_sum(busy_ranks * seen_hours * 3600) as busy_seconds,
        exact_sum(mean_running) as mean_running,
        exact_sum(mean_waiting) as mean_waiting,
        max(kv_cache_use) as kv_cache_use,
        max(queued_share) as queued_share,
        max(busy_share) as busy_share
    from server_hour
    group by replica, hour_ms, model
),

models as (
    select distinct
        replica,
        model
    from served
),

held as (
    select
        replica_holding.*,
        models.model
    from replica_holding
    left join models using (replica)
)

select
    served.* exclude (replica, hour_ms, model),
    held.* exclude (replica, hour_ms, model),
    coalesce(served.replica, held.replica) as replica,
    coalesce(served.hour_ms, held.hour_ms) as hour_ms,
    coalesce(served.model, held.model) as model
from served
full join held
    on served.replica = held.replica and served.hour_ms = held.hour_ms and served.model is not distinct from held.model

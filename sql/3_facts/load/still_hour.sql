-- One row is a replica's hour in which its token counters stood still, though it worked. The hour after it has a row
-- too, as a counter that thaws may catch up.
with hours as (
    select
        owned_engine.*,
        owned_engine.input_tokens + owned_engine.output_tokens as tokens,
        sum(tokens) over (partition by host_model, hour_ms) as model_tokens,
        sum(tokens) over (partition by host_model) as model_day_tokens,
        sum(owned_engine.input_tokens) over of_replica as day_input,
        sum(owned_engine.output_tokens) over of_replica as day_output,
        sum(owned_engine.used_hours) over of_replica / nullif(sum(owned_engine.gpu_hours) over of_replica, 0)
            as day_busy_share,
        sum(owned_engine.seen_hours) over of_replica as day_seen_hours
    from owned_engine
    window of_replica as (partition by owned_engine.model, replica)
),

judged as (
    select
        hours.model,
        hours.replica,
        hours.hour_ms,
        coalesce(
            (hours.tokens = 0 and hours.seen_hours >= 0.5 and hours.busy_share > 0.5)
            -- A few requests may end in the next hour.
            or (hours.model_tokens = 0 and hour_traffic.requests >= 20 and hour_traffic.input_tokens > 0)
            or (hours.day_input + hours.day_output = 0 and hours.day_seen_hours >= 1 and (
                hours.day_busy_share >= 0.1
                or (hours.model_day_tokens = 0 and engine_traffic.input_tokens > 0)
            ))
            or (hours.day_input = 0 and hours.day_output > 100000)
            or (hours.day_output = 0 and hours.has_written and hours.day_input > 100000),
            false
        ) as is_still
    from hours
    left join hour_traffic on hours.host_model = hour_traffic.model and hours.hour_ms = hour_traffic.hour_ms
    left join engine_traffic on hours.model = engine_traffic.served_by
)

select
    model,
    replica,
    hour_ms
from judged
qualify is_still or lag(is_still) over (partition by model, replica order by hour_ms)

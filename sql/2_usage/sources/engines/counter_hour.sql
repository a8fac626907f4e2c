-- One row says by how much an engine's counter rose in an hour of the day, and for how much of the hour that is known.
-- A rise belongs to the hour in which it was seen. After a long gap it is spread over the gap's hours.
with chunks as (
    select
        counter_id,
        server_id,
        kind,
        times_ms[1] as first_ms,
        times_ms[-1] as last_ms,
        readings[1] as first_reading,
        readings[-1] as last_reading,
        -- A counter that falls has restarted from zero.
        case
            when readings <> list_sort(readings) then list_sum(list_transform(
                list_zip(readings, readings[2:]), lambda pair: if(pair[2] < pair[1], pair[1], 0)
            ))
        end as before_restarts
    from engine_chunk
    where not is_gauge(kind)
),

starts as (
    select
        server_id,
        min(times_ms[1]) as scraped_ms
    from engine_chunk
    group by server_id
),

-- These engines show a series only once it has counted something.
lazy as (
    select server_id from engine_series
    where engine in ('sglang', 'trtllm')
),

-- A first reading has all that came before the day, unless the pod is new or the series is.
births as (
    select
        server_id,
        starts.scraped_ms,
        min(engine_holder.begun_ms) filter (where engine_holder.begun_ms <= starts.scraped_ms) as begun_ms,
        server_id in (select lazy.server_id from lazy) as is_lazy
    from starts
    left join engine_holder using (server_id)
    group by server_id, starts.scraped_ms
),

linked as (
    select
        chunks.*,
        lag(last_reading) over in_turn as reading_before,
        coalesce(first_reading < reading_before, false) as has_restarted,
        case
            -- Nothing says when in a long gap it restarted, nor what it had counted by then.
            when has_restarted and first_ms - lag(last_ms) over in_turn > 3600000 then null
            when reading_before is not null then lag(last_ms) over in_turn
            when begun_ms is not null then least(begun_ms, first_ms - 1)
            when is_lazy and first_ms > scraped_ms + 5000 and not is_histogram(kind) then first_ms - 1
        end as before_ms
    from chunks
    inner join births using (server_id)
    window in_turn as (partition by counter_id order by first_ms)
),

steps as (
    select
        counter_id,
        before_ms as from_ms,
        first_ms as to_ms,
        first_reading as reading,
        first_reading - if(has_restarted, 0, coalesce(reading_before, 0)) as rise,
        has_restarted,
        has_restarted or first_ms - before_ms <= 600000 as is_at_end
    from linked
    where before_ms is not null
    union all
    select
        counter_id,
        first_ms as from_ms,
        last_ms as to_ms,
        last_reading as reading,
        last_reading - first_reading + coalesce(before_restarts, 0) as rise,
        before_restarts is not null as has_restarted,
        true as is_at_end
    from linked
    where last_ms > first_ms
),

by_hour as (
    select
        *,
        unnest(range(hour_of(from_ms), to_ms, 3600000)) as hour_ms
    from steps
),

parts as (
    select
        *,
        hour_ms + 3600000 >= to_ms as is_last,
        not is_at_end and hour_of(from_ms) + 3600000 < to_ms as is_spread,
        if(is_spread, rise / (to_ms - from_ms), 0) as pace,
        if(is_last, rise, round(pace * (hour_ms + 3600000 - from_ms))) - round(pace * greatest(hour_ms - from_ms, 0))
            as part
    from by_hour
)

select
    counter_id,
    hour_ms,
    sum(cast(part as decimal(38, 6))) as rise,
    cast(arg_max(reading, to_ms) as decimal(38, 6)) as reading,
    ms_to_hours(sum(overlap_ms(from_ms, to_ms, hour_ms, hour_ms + 3600000))) as seen_hours,
    bool_or(has_restarted and is_last) as has_restarted,
    bool_or(is_spread) as is_spread
from parts
semi join day_hour using (hour_ms)
group by counter_id, hour_ms

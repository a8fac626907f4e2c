-- One row counts what a replica's histogram of latency took in during an hour, up to a number of seconds.
-- Only the ends of an hour are stored, so after a restart it has what came since. Skipped without engine_series.
select
    server_hour.replica,
    server_hour.model,
    hour_ms,
    engine_counter.kind,
    engine_counter.bucket_seconds,
    cast(sum(if(server_hour.has_restarted, counter_hour.reading, counter_hour.rise)) as bigint) as observations
from counter_hour
inner join engine_counter using (counter_id)
inner join server_hour using (server_id, hour_ms)
where is_histogram(engine_counter.kind) and engine_counter.bucket_seconds is not null and not counter_hour.is_spread
group by all

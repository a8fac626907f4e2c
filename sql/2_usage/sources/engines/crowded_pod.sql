-- One row is a pod that runs several engines of one model, each on its own port. Two ports can also lead to one engine,
-- but then their counter never falls from a sample of one to the next of the other.
with ports as (
    select
        series_id,
        server,
        dp_rank,
        part
    from engine_label
    where kind in ('input_tokens', 'uncached_tokens')
    qualify min(port) over (partition by server) <> max(port) over (partition by server)
),

samples as (
    select
        ports.*,
        unnest(series_hour.times_ms) as at_ms,
        unnest(series_hour.readings) as reading
    from ports
    inner join series_hour using (series_id)
),

steps as (
    select
        server,
        reading < lag(reading) over in_turn and at_ms > lag(at_ms) over in_turn + 5000 as has_fallen
    from samples
    window in_turn as (partition by server, dp_rank, part order by at_ms, reading)
)

select server from steps
group by server
having 10 * count_if(has_fallen) > count(*)

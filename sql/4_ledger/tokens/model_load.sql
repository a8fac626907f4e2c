-- One row says what a model held and served in an hour. The counts are its engines', else the gateways'.
-- An hour that kept up needs no more replicas than it had, and one that did not needs no fewer.
with unseen as (
    select distinct
        model,
        hour_ms
    from model_hour
    where has_unseen_traffic and requests = 0
),

hours as (
    select
        serving_hour.*,
        engine_load.* exclude (model, hour_ms, requests, input_tokens, cached_tokens, output_tokens),
        case
            when engine_load.counted_share > 0 then 'engine'
            when known_day.day is not null and unseen.model is null then 'gateway'
        end as counted_by,
        case counted_by
            when 'engine' then counts_of(engine_load)
            when 'gateway' then if(hour_traffic.model is null, [0, 0, 0, 0], counts_of(hour_traffic))
        end as counts
    from serving_hour
    left join engine_load using (model, hour_ms)
    left join hour_traffic using (day, model, hour_ms)
    left join known_day using (day, model)
    left join unseen using (model, hour_ms)
)

select
    hours.day,
    hours.model,
    hours.replicas,
    hours.gpu_hours,
    hours.cost,
    hours.counted_by,
    hours.mean_running,
    hours.mean_waiting,
    hours.kv_cache_use,
    if(hours.kept_up and hours.load > hours.replicas, hours.replicas, hours.load) as replicas_worth,
    latency.ttft_p95_ms,
    latency.tpot_p95_ms,
    latency.meets_target,
    to_timestamp(hours.hour_ms / 1000) as hour,
    timezone(run_month.office_timezone, to_timestamp(hours.hour_ms / 1000)) as local_time,
    24 * (isodow(local_time) - 1) + hour(local_time) as hour_of_week,
    counts[1] as requests,
    counts[2] as input_tokens,
    counts[3] as cached_tokens,
    counts[4] as output_tokens,
    case
        when counted_by = 'gateway' or counted_share = 1 then 0
        when counted_by = 'engine' then hours.cost - as_money(hours.cost * counted_share)
        else hours.cost
    end as uncounted_cost,
    cast(case
        when replicas_worth is not null
            then ceil(greatest(replicas_worth, if(hours.kept_up is false, hours.replicas, 0), 1) - 1e-9)
    end as bigint) as replicas_needed
from hours
cross join run_month
left join hour_latency as latency
    on hours.model = latency.model and hours.hour_ms = latency.hour_ms and latency.replica is null

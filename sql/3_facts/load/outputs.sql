-- These tables stay empty, and their queries are not planned, on a day without an engine's series. The query of the
-- same name says what a row is.

create table hour_latency (
    day date,
    model varchar,
    replica varchar,
    hour_ms bigint,
    ttft_p95_ms double,
    tpot_p95_ms double,
    meets_target boolean
);

create table replica_load (
    day date,
    hour_ms bigint,
    model varchar,
    replica varchar,
    -- Replicas with the same class of node and number of cards have the same capacity.
    hardware varchar,
    replica_hours double,
    gpu_hours double,
    -- Its counts cover this share of replica_hours.
    counted_share double,
    -- Its own counters do for this share, which is more where the other side of prefill and decode was not seen.
    seen_share double,
    prefills boolean,
    is_split boolean,
    is_frozen boolean,
    is_steady boolean,
    omits_cached boolean,
    -- It met the model's target, or without one it had no queue.
    kept_up boolean,
    requests bigint,
    input_tokens bigint,
    cached_tokens bigint,
    output_tokens bigint,
    mean_running double,
    mean_waiting double,
    kv_cache_use double,
    busy_share double,
    prefill_seconds double,
    decode_seconds double,
    prefilled_tokens bigint,
    decoded_tokens bigint,
    gpu_prefill_seconds double,
    gpu_decode_seconds double,
    gpu_mixed_seconds double,
    busy_seconds double,
    busy_samples bigint
);

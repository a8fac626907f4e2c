-- These tables stay empty, and their queries are not planned, on a day without an engine's series. The query of the
-- same name says what a row is.

create table engine_series (
    series_id integer,
    cluster varchar,
    namespace varchar,
    pod varchar,
    job_id varchar,
    host varchar,
    engine varchar,
    served_name varchar,
    model varchar,
    bucket_seconds double,
    role varchar,
    kind varchar,
    server_id bigint,
    rank_id bigint,
    counter_id bigint
);

create table engine_hour (
    replica varchar,
    hour_ms bigint,
    model varchar,
    served_name varchar,
    engine varchar,
    role varchar,
    pod_key ubigint,
    node varchar,
    running_hours double,
    gpu_hours double,
    used_hours double,
    seen_hours double,
    -- Its counter of output tokens is above 0.
    has_written boolean,
    -- Its input tokens are only those that it computed.
    omits_cached boolean,
    -- It neither restarted nor went unscraped for long.
    is_steady boolean,
    requests bigint,
    input_tokens bigint,
    cached_tokens bigint,
    output_tokens bigint,
    prefill_seconds double,
    decode_seconds double,
    prefilled_tokens bigint,
    decoded_tokens bigint,
    gpu_prefill_seconds double,
    gpu_decode_seconds double,
    gpu_mixed_seconds double,
    busy_seconds double,
    busy_samples bigint,
    mean_running double,
    mean_waiting double,
    kv_cache_use double,
    queued_share double,
    busy_share double
);

create table engine_bucket (
    replica varchar,
    model varchar,
    hour_ms bigint,
    kind varchar,
    bucket_seconds double,
    observations bigint
);

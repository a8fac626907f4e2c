-- These tables stay empty, and their queries are not planned, in a month without an engine's series. The query of the
-- same name says what a row is.

create table shown_capacity (
    model varchar,
    hardware varchar,
    hour_ms bigint,
    tokens double,
    input_tokens double,
    cached_tokens double,
    output_tokens double,
    replica_hours double,
    gpu_hours double,
    cost double,
    is_limit boolean
);

create table engine_load (
    model varchar,
    hour_ms bigint,
    replicas double,
    requests bigint,
    input_tokens bigint,
    cached_tokens bigint,
    output_tokens bigint,
    mean_running double,
    mean_waiting double,
    kv_cache_use double,
    busy_share double,
    kept_up boolean,
    counted_share double,
    own_gpu_hours double,
    omits_cached boolean,
    load double
);

create table measured_weight (
    model varchar,
    method varchar,
    output_weight double
);

create table engine_day (
    day date,
    model varchar,
    requests bigint,
    has_requests boolean,
    input_tokens bigint,
    cached_tokens bigint,
    output_tokens bigint,
    cost decimal(38, 18),
    gpu_hours double,
    energy_kwh double,
    has_silent_gpus boolean,
    omits_cached boolean
);

create table model_advice (
    team varchar,
    cluster varchar,
    namespace varchar,
    workload varchar,
    kind varchar,
    gpu_hours decimal(38, 6),
    cost decimal(38, 18),
    days date[],
    advice varchar
);

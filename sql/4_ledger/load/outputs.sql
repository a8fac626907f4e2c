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
    missed_tokens double
);

create table engine_load (
    model varchar,
    hour_ms bigint,
    replicas double,
    requests hugeint,
    input_tokens hugeint,
    cached_tokens hugeint,
    output_tokens hugeint,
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

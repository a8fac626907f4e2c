-- These tables are declared, so that their queries can be skipped in a month that does not need them.

create table model_share (
    model varchar,
    serving_cost decimal(38, 18),
    unlogged_cost decimal(38, 18),
    held_cost decimal(38, 18),
    known_cost decimal(38, 18),
    known_gpu_hours double,
    known_energy_kwh double,
    overhead_cost decimal(38, 18),
    unused_cost decimal(38, 18),
    unmeasured_cost decimal(38, 18),
    gpu_hours double,
    energy_kwh double,
    co2_kg double
);

create table serving_part (
    day date,
    model varchar,
    team varchar,
    cluster varchar,
    namespace varchar,
    resource varchar,
    cost decimal(38, 18),
    held_cost decimal(38, 18),
    passed_cost decimal(38, 18)
);

create table serving_offset (
    day date,
    model varchar,
    team varchar,
    cluster varchar,
    namespace varchar,
    cost decimal(38, 18)
);

create table token_charge (
    day date,
    model varchar,
    host_model varchar,
    team varchar,
    cluster varchar,
    namespace varchar,
    is_estimated boolean,
    resource varchar,
    unit varchar,
    unit_price decimal(24, 12),
    rule varchar,
    quantity decimal(20, 6),
    cost decimal(38, 18)
);

create table engine_day (
    day date,
    model varchar,
    requests hugeint,
    has_requests boolean,
    input_tokens hugeint,
    cached_tokens hugeint,
    output_tokens hugeint,
    cost decimal(38, 18),
    gpu_hours double,
    energy_kwh double,
    has_silent_gpus boolean,
    omits_cached boolean
);

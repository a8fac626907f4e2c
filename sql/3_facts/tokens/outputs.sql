-- These tables are declared, so that their queries can be skipped on a day that does not need them.

create table matched_request (
    caller_key ubigint,
    gateway varchar,
    hosting varchar,
    has_broken boolean,
    is_broken_stream boolean,
    outcome varchar,
    is_estimated boolean,
    named_team varchar,
    team varchar,
    cluster varchar,
    namespace varchar,
    model varchar,
    logged_model varchar,
    model_id varchar,
    api_base_host varchar,
    has_spend boolean,
    has_output boolean,
    rule varchar,
    hour_ms bigint,
    lacks_usage boolean,
    requests bigint,
    requests_with_cached_count bigint,
    input_tokens bigint,
    cached_tokens bigint,
    output_tokens bigint,
    spend decimal(28, 12),
    has_timed_out boolean,
    is_media boolean,
    with_duration bigint,
    with_audio_seconds bigint,
    with_images bigint,
    duration decimal(20, 6),
    audio_seconds decimal(20, 6),
    images bigint
);

create table tagged_use (
    day date,
    model varchar,
    team varchar,
    cluster varchar,
    namespace varchar,
    is_estimated boolean,
    dimension_values varchar[],
    requests bigint,
    input_tokens bigint,
    cached_tokens bigint,
    output_tokens bigint,
    external_cost decimal(38, 12),
    duration decimal(20, 6),
    audio_seconds decimal(20, 6),
    images bigint
);

create table engine_tokens (
    model varchar,
    replica varchar,
    is_selected boolean,
    omits_cached boolean,
    input_tokens hugeint,
    cached_tokens hugeint,
    output_tokens hugeint,
    prefills boolean
);

create table engine_balance (
    model varchar,
    is_selected boolean,
    logged_input hugeint,
    logged_output hugeint,
    timed_out_requests hugeint,
    omitted_cached hugeint,
    more_input hugeint,
    more_cached hugeint,
    more_output hugeint,
    output_slack double,
    is_counted_twice boolean,
    tokens_counted_twice hugeint,
    has_surplus boolean
);

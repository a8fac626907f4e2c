-- These tables are declared, so that their queries can be skipped on a day that does not need them.

create table engine_balance (
    model varchar,
    logged_input hugeint,
    logged_output hugeint,
    more_input hugeint,
    more_cached hugeint,
    more_output hugeint,
    output_slack double,
    is_counted_twice boolean,
    tokens_counted_twice hugeint
);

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
    spend decimal(28, 12)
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
    tokens bigint,
    weight decimal(38, 12)
);

-- These tables stay empty, and their queries are not planned, on a day without the requests that they need. The query
-- of the same name says what a row is.

create table request_group (
    group_id bigint,
    caller_key ubigint,
    gateway varchar,
    outcome varchar,
    ending varchar,
    hour_ms bigint,
    team_id varchar,
    team_alias varchar,
    tags varchar[],
    model varchar,
    model_id varchar,
    api_base_host varchar,
    has_spend boolean,
    has_output boolean,
    has_tokens boolean,
    lacks_usage boolean,
    requests bigint,
    requests_with_cached_count bigint,
    input_tokens bigint,
    cached_tokens bigint,
    output_tokens bigint,
    spend decimal(28, 12),
    -- These count the requests that have each quantity. The duration is in seconds.
    with_duration bigint,
    with_audio_seconds bigint,
    with_images bigint,
    duration decimal(20, 6),
    audio_seconds decimal(20, 6),
    images bigint
);

create table tagged_request (
    caller_key ubigint,
    dimension_values varchar[],
    requests bigint,
    input_tokens bigint,
    cached_tokens bigint,
    output_tokens bigint,
    spend decimal(28, 12),
    duration decimal(20, 6),
    audio_seconds decimal(20, 6),
    images bigint
);

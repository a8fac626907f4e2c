-- Python fills these tables for a day's facts. Dated values arrive as of that day. pricing/ has the price book's.

create table run_day (
    day date not null,
    -- It is 24, except for today.
    finished_hours integer not null,
    depreciation varchar not null,
    energy varchar not null,
    rate_policy varchar not null,
    idle_policy varchar not null,
    idle_owner varchar,
    idle_scope varchar not null,
    team_label varchar not null,
    listed_teams varchar[],
    dimension_labels varchar[] not null,
    -- For each dimension this has user, job_name or null.
    dimension_fields varchar[] not null,
    waived_outcomes varchar[] not null,
    -- These are team_label and dimension_labels for bills, whose keys keep their spelling.
    team_tag varchar not null,
    dimension_tags varchar[] not null,
    currency varchar not null,
    usd_rate double
);

-- This serves only the wording of findings, advice and FOCUS. The ledger has it too, as of the month's last day.
create table cluster_scheduler (
    cluster varchar not null,
    scheduler varchar not null,
    has_pods boolean not null,
    has_jobs boolean not null
);

-- One row is a row of adjustments.csv that touches the day. Its amount is spread over `days`, and this is day_number.
create table adjustment_entry (
    description varchar not null,
    part varchar not null,
    origin varchar,
    team varchar,
    pool varchar,
    cluster varchar,
    namespace varchar,
    amount decimal(20, 6) not null,
    exchange_rate double not null,
    day_number integer not null,
    days integer not null,
    for_month date
);

create table gateway_source (
    gateway varchar not null,
    is_present boolean not null,
    malformed_lines bigint not null,
    malformed_places varchar,
    unfound_fields varchar,
    hours_seen integer not null
);

-- These are the rows of log_tally, from each gateway's latest fetch.
create table gateway_tally (
    gateway varchar not null,
    outcome varchar,
    code varchar,
    statuses varchar,
    requests bigint not null,
    input_tokens bigint,
    output_tokens bigint,
    spend double
);

create table team_alias (
    alias varchar not null,
    team varchar not null
);

-- purpose is team, model, pool, rate, engine, cover or separate. Of the selectors that match, the lowest id wins.
create table selector (
    selector_id integer not null,
    subject varchar not null,
    purpose varchar not null,
    target varchar not null,
    place varchar not null,
    charged_cluster varchar,
    charged_namespace varchar
);

create table selector_condition (
    selector_id integer not null,
    field varchar not null,
    label_key varchar,
    globs varchar[] not null
);

-- host_model is the model whose pods do the work: itself, unless it is served_by another.
create table model_entry (
    model varchar not null,
    hosting varchar not null,
    host_model varchar,
    input_weight double,
    cached_weight double,
    output_weight double,
    -- It is set or assumed.
    weights varchar,
    wants_measured_weight boolean,
    set_unit varchar,
    -- Some entry selects requests that these pods serve.
    has_callers boolean,
    target_ttft_ms double,
    target_tpot_ms double,
    price_per_1m_weighted double,
    is_charged boolean,
    vendor varchar,
    currency varchar,
    exchange_rate double,
    vendor_input_price double,
    vendor_cached_price double,
    vendor_output_price double
);

create table pool_entry (
    pool varchar not null,
    split varchar not null,
    team varchar,
    share double
);

-- One row is a rate of the day's rate card. A resource without a row stays at cost.
create table rate_entry (
    node_class varchar not null,
    resource varchar not null,
    rate decimal(24, 12) not null
);

-- One row is a rate for the pods that the selector with this target matches.
create table level_rate (
    target varchar not null,
    node_class varchar not null,
    resource varchar not null,
    rate decimal(24, 12) not null
);

-- One row gives the class that a node had that day when a closed month got its rules. Each class of that month also has
-- a row without a node, whose is_gone says that today's price book has dropped it. Its gpu_model is null if unknown.
-- is_newer marks a class from a restatement that kept no classes. Its nodes of today are taken to have had it then.
create table kept_class (
    cluster varchar,
    node varchar,
    node_class varchar not null,
    gpu_model varchar,
    is_gone boolean,
    is_newer boolean
);

-- Without a cluster, a reservation is for the class in all of them.
create table reservation_entry (
    team varchar not null,
    node_class varchar not null,
    cluster varchar,
    gpus double not null
);

-- A team's line is its departments from the top down, and then itself. If it is to be renamed, the other two columns
-- have the new name and the line that ends in it.
create table team_line (
    team varchar not null,
    line varchar[] not null,
    successor varchar,
    renamed_line varchar[]
);

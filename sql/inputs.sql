-- The tables that Python fills from the settings and the price book. Dated values arrive as of the day being run.
-- stages.yaml says which stage is given which.

create table fetch_day (
    day date not null
);

-- The files of a log that belong to the day: those named for it or, where names have no date, those that reach it.
create table log_file (
    file integer not null,
    is_named_for_day boolean not null
);

-- The next three hold no price and no team, so that a new tariff or rule does not read the stored inputs again.
create table usage_day (
    day date not null,
    has_tag_rules boolean not null,
    idle_below double not null,
    idle_minutes double not null
);

-- The same rows as registered_node, with their sizes only.
create table node_size (
    node_id integer not null,
    cluster varchar not null,
    node varchar not null,
    is_in_service boolean not null,
    gpu_model varchar,
    gpus integer,
    cpu_cores double,
    ram_gib double,
    storage_gib double,
    storage_classes varchar[],
    replicas integer,
    mig_profile varchar,
    mig_slices integer
);

-- One row per label in a model's engine_metrics. Of the models that match a series, the lowest rank wins.
create table engine_selector (
    rank integer not null,
    model varchar not null,
    label_key varchar not null,
    globs varchar[] not null
);

create table run_day (
    day date not null,
    depreciation varchar not null,
    energy varchar not null,
    rate_policy varchar not null,
    idle_policy varchar not null,
    idle_owner varchar,
    idle_scope varchar not null,
    team_label varchar not null,
    listed_teams varchar[],
    dimensions varchar[] not null,
    dimension_labels varchar[] not null,
    currency varchar not null,
    usd_rate double
);

-- Nodes and storage pools in service, those between two rows of the register, and those that left service this day.
create table registered_node (
    node_id integer not null,
    cluster varchar not null,
    node varchar not null,
    node_class varchar not null,
    site varchar not null,
    is_in_service boolean not null,
    is_paused boolean not null,
    is_identity_assumed boolean not null,
    depreciation_from date not null,
    depreciation_years double not null,
    power_kw double not null,
    host_power_kw double,
    gpu_model varchar,
    gpus integer,
    cpu_cores double,
    ram_gib double,
    storage_gib double,
    split_gpu double,
    split_cpu double,
    split_ram double
);

-- kind: capex, paid (the register's capex), residual or opex.
create table node_amount (
    node_id integer not null,
    kind varchar not null,
    line varchar not null,
    amount double not null,
    currency varchar not null,
    exchange_rate double not null
);

create table site_tariff (
    site varchar not null,
    pue double not null,
    energy_price double not null,
    energy_exchange_rate double not null,
    co2_g_per_kwh double
);

create table site_opex_line (
    site varchar not null,
    line varchar not null,
    amount double not null,
    currency varchar not null,
    exchange_rate double not null
);

-- The rows of adjustments.csv that touch the day, which is the day_number-th of the days that share each.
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

create table cluster_source (
    cluster varchar not null,
    is_read boolean not null,
    has_prometheus boolean not null,
    node_label varchar not null,
    ignore_nodes varchar[] not null
);

create table gateway_source (
    gateway varchar not null,
    is_present boolean not null,
    malformed_lines bigint not null,
    malformed_places varchar,
    unfound_fields varchar,
    hours_seen integer not null
);

-- The rows of log_tally, from each gateway's latest fetch.
create table gateway_tally (
    gateway varchar not null,
    outcome varchar,
    code varchar,
    requests bigint not null,
    input_tokens bigint,
    output_tokens bigint,
    spend double
);

create table team_alias (
    alias varchar not null,
    team varchar not null
);

-- purpose: team, model, pool or engine. Of the selectors that match, the lowest id wins.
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

create table run_month (
    month date not null,
    status varchar not null,
    days_expected integer not null,
    first_day date not null,
    organisation varchar not null,
    currency varchar not null,
    idle_minutes double not null,
    office_from integer not null,
    office_until integer not null,
    office_timezone varchar not null
);

-- Closed months that were worked out again. Their tables arrive as revised_<table>, and the frozen as closed_<table>.
create table revised_month (
    month date not null,
    cause varchar not null
);

-- lost is null where the inputs have expired and the adjustments have changed since.
create table unrevised_month (
    month date not null,
    lost varchar
);

-- The rows of actuals.csv for one month.
create table actual_amount (
    month date not null,
    part varchar not null,
    origin varchar,
    amount decimal(20, 6) not null,
    exchange_rate double not null
);

-- What the journals credit for one month's cost, in whole cents. finops/showback/posting.py rounds it.
create table posted_amount (
    kind varchar not null,
    part varchar not null,
    origin varchar,
    amount decimal(38, 6) not null
);

create table team_entry (
    team varchar not null,
    cost_centre varchar,
    budget double
);

-- The days that a report covers, and those that it is compared with, whose amounts are multiplied by against_scale.
create table report_period (
    first_day date not null,
    last_day date not null,
    against_first_day date,
    against_last_day date,
    against_scale double
);

-- The kinds of charge. finops/schema/charges.yaml declares them, and says what each column means.
create table charge_kind (
    kind varchar not null,
    cost_column varchar not null,
    account varchar not null,
    section varchar not null,
    capacity varchar,
    hosting varchar,
    nets_with varchar,
    is_one_time boolean not null,
    focus_description varchar not null,
    focus_class varchar,
    focus_resource varchar
);

create table finding_code (
    code varchar not null,
    severity varchar not null
);

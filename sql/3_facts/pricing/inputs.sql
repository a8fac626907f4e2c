-- The price book, as Python fills it in. Dated values arrive as of the day being run.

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

-- Python fills these tables from the price book. Dated values arrive as of the day being run.

-- One row is a node, pool or service that is in service, is between two rows of the register, or left this day.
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
    depreciation_years double,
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

-- One row is a class that a `rented` rule of the day names. The price is null if there is none for the day.
create table rented_class (
    node_class varchar not null,
    provider varchar not null,
    price_per_hour double,
    currency varchar,
    exchange_rate double,
    gpu_model varchar,
    gpus integer not null,
    cpu_cores double not null,
    ram_gib double not null,
    split_gpu double,
    split_cpu double,
    split_ram double
);

-- One row is a shared asset that is in service, or left this day. Its node_id is numbered on from those of the nodes.
create table shared_asset (
    node_id integer not null,
    asset varchar not null,
    site varchar not null,
    is_in_service boolean not null,
    depreciation_from date not null,
    depreciation_years double not null,
    shared_by varchar not null,
    classes varchar[]
);

-- One row is an amount of a node or a shared asset. kind is capex, paid (the register's capex), residual or opex.
-- Opex has a period, year or month. Capex may have its own years and first day; it is not here before that day.
create table node_amount (
    node_id integer not null,
    kind varchar not null,
    line varchar not null,
    amount double not null,
    currency varchar not null,
    exchange_rate double not null,
    per varchar,
    period varchar,
    years double,
    since date
);

-- The one row has the yearly cost of capital, which is 0 unless it is set.
create table capital_rate (
    rate double not null
);

create table site_tariff (
    site varchar not null,
    pue double not null,
    energy_price double not null,
    energy_exchange_rate double not null,
    co2_g_per_kwh double
);

-- With `per`, the amount is the price of one unit. Without, it is a total that is divided by `shared_by`.
create table site_opex_line (
    site varchar not null,
    line varchar not null,
    amount double not null,
    currency varchar not null,
    exchange_rate double not null,
    per varchar,
    period varchar not null,
    shared_by varchar not null,
    classes varchar[]
);

-- One row is a service in service. It has a row in registered_node too, which gives it its price.
create table service_entry (
    node_id integer not null,
    service varchar not null,
    unit varchar not null,
    -- A reading is the day's total, and not a level that is held through the day.
    is_total boolean not null,
    capacity double
);

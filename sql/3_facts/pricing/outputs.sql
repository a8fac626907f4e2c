-- These tables are declared, so that their queries can be skipped on a day that does not need them.

create table node_rent (
    node_id integer,
    cluster varchar,
    node varchar,
    hours double,
    node_class varchar,
    provider varchar,
    price_per_hour double,
    currency varchar,
    exchange_rate double,
    gpu_model varchar,
    gpus integer,
    cpu_cores double,
    ram_gib double,
    split_gpu double,
    split_cpu double,
    split_ram double,
    rent double
);

create table rented_price (
    day date,
    cluster varchar,
    node varchar,
    resource varchar,
    node_class varchar,
    site varchar,
    gpu_model varchar,
    unit varchar,
    capacity_hours decimal(20, 6),
    unit_price decimal(24, 12),
    cost decimal(38, 18),
    depreciation_cost decimal(38, 18),
    energy_cost decimal(38, 18),
    opex_cost decimal(38, 18),
    site_opex_cost decimal(38, 18),
    capital_cost decimal(38, 18),
    rental_cost decimal(38, 18),
    is_rented boolean
);

-- These tables are declared, so that their queries can be skipped in a month that does not need them.

create table tag_weight (
    basis ubigint,
    tag_key hugeint,
    weight decimal(38, 18),
    weight_so_far decimal(38, 18),
    total_weight decimal(38, 18)
);

create table kept_values (
    day date,
    values_key ubigint,
    tag_values varchar[],
    tag_key ubigint
);

create table own_use (
    day date,
    kind varchar,
    tags_follow varchar,
    hosting varchar,
    team varchar,
    cluster varchar,
    namespace varchar,
    node varchar,
    workload varchar,
    resource varchar,
    model varchar,
    pool varchar,
    bill varchar,
    description varchar,
    quantity decimal(20, 6),
    unit varchar,
    unit_price decimal(24, 12),
    cost decimal(38, 18),
    is_estimated boolean,
    tokens bigint,
    requests bigint,
    dimension_values varchar[],
    values_key ubigint
);

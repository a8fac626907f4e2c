-- These tables are declared, so that their queries can be skipped in a month that does not need them.

create table spread_charge (
    source_id bigint,
    day date,
    kind varchar,
    pool varchar,
    cluster varchar,
    resource varchar,
    rule varchar,
    team varchar,
    cost decimal(38, 18)
);

create table true_up_charge (
    day date,
    description varchar,
    part varchar,
    origin varchar,
    pool varchar,
    team varchar,
    cost decimal(38, 18)
);

create table family_base (
    day date,
    team varchar,
    cluster varchar,
    resource varchar,
    least_base double,
    base decimal(38, 18)
);

-- These tables stay empty, and their queries are not planned, unless the price book has a service.

create table service_day (
    day date,
    node_id integer,
    cluster varchar,
    service varchar,
    resource varchar,
    one_unit varchar,
    price_unit varchar,
    multiple bigint,
    counted_unit varchar,
    capacity decimal(20, 6),
    span double,
    seen_span double,
    batch bigint,
    total double,
    other_unit varchar,
    is_overfull boolean,
    hours_seen integer,
    records bigint
);

create table service_use (
    day date,
    cluster varchar,
    node varchar,
    resource varchar,
    team varchar,
    named_team varchar,
    rule varchar,
    unit varchar,
    unit_price decimal(24, 12),
    priced_quantity decimal(20, 6),
    quantity decimal(20, 6),
    cost decimal(38, 18)
);

create table spare_service (
    day date,
    cluster varchar,
    node varchar,
    resource varchar,
    unit varchar,
    node_class varchar,
    has_rate boolean,
    unit_price decimal(24, 12),
    kind varchar,
    team varchar,
    hours decimal(20, 6),
    cost decimal(38, 18)
);

create table service_finding (
    code varchar,
    subject varchar,
    message varchar,
    amount double
);

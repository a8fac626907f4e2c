-- These tables are declared, so that their queries can be skipped on a day that does not need them.

create table reserved_capacity (
    day date,
    cluster varchar,
    node varchar,
    resource varchar,
    node_class varchar,
    team varchar,
    has_rate boolean,
    unit varchar,
    unit_price decimal(24, 12),
    hours decimal(38, 12),
    actual_cost decimal(38, 18)
);

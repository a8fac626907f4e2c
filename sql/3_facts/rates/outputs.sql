-- These tables are declared, so that their queries can be skipped on a day that does not need them.

create table moved_node (
    day date,
    cluster varchar,
    node varchar,
    node_class varchar,
    former_class varchar
);

create table pod_rate (
    pod_key ubigint,
    node_class varchar,
    resource varchar,
    rate decimal(24, 12)
);

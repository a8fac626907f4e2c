-- These tables are declared, so that their queries can be skipped in a month that does not need them.

create table corrected_use (
    original_day date,
    team varchar,
    cluster varchar,
    namespace varchar,
    kind varchar,
    model varchar,
    pool varchar,
    node_class varchar,
    description varchar,
    resource varchar,
    unit varchar,
    quantity decimal(38, 6),
    amount decimal(38, 18)
);

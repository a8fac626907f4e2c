-- This table stays empty in a month in which the policy waives nothing. The query of the same name says what a row is.

create table waived_holding (
    day date,
    team varchar,
    cluster varchar,
    namespace varchar,
    node varchar,
    workload varchar,
    resource varchar,
    run_key ubigint,
    outcome varchar,
    dimension_values varchar[],
    has_rate boolean,
    cost decimal(38, 18),
    actual_cost decimal(38, 18)
);

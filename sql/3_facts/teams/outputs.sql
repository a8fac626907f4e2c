-- These tables are declared, so that their queries can be skipped on a day that does not need them.

create table ancestor_rule (
    selector_id integer
);

create table treeless_job (
    pod_key ubigint,
    cluster varchar,
    namespace varchar,
    holds_nothing boolean,
    open_place varchar
);

create table merged_label (
    cluster varchar,
    namespace varchar,
    workload varchar,
    label_key varchar,
    shown varchar
);

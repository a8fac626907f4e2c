-- These tables stay empty on a day without kube-state-metrics. The query of the same name says what a row is.

create table pod_sign (
    cluster varchar,
    metric varchar,
    labels varchar,
    namespace varchar,
    pod varchar,
    uid varchar,
    hour_ms bigint,
    first_ms bigint,
    last_ms bigint,
    interval_ms bigint,
    reading double
);

create table pod_life (
    cluster varchar,
    namespace varchar,
    pod varchar,
    uid varchar,
    creator_kind varchar,
    creator_name varchar,
    priority_class varchar,
    first_ms bigint,
    created_ms bigint,
    scheduled_ms bigint,
    bound_ms bigint,
    pending_until_ms bigint,
    ended_ms bigint,
    outcome varchar
);

create table waiting_pod (
    cluster varchar,
    namespace varchar,
    pod varchar,
    uid varchar,
    workload varchar,
    labels varchar,
    namespace_labels varchar,
    priority_class varchar,
    pod_key ubigint,
    run_key ubigint,
    from_ms bigint,
    gated_until_ms bigint,
    to_ms bigint,
    status varchar
);

create table unsized_wait (
    cluster varchar,
    hour_ms bigint
);

-- These tables stay empty on a day on which nothing waited. The query of the same name says what a row is.

create table queue_wait (
    day date,
    cluster varchar,
    namespace varchar,
    team varchar,
    gpus decimal(20, 6),
    jobs bigint,
    waiting_gpu_hours decimal(20, 6)
);

create table waiting_work (
    day date,
    cluster varchar,
    namespace varchar,
    workload varchar,
    job varchar,
    team varchar,
    node_class varchar,
    status varchar,
    gpus decimal(20, 6),
    jobs bigint,
    started_at timestamp,
    ended_at timestamp
);

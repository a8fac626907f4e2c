-- These tables stay empty on a day without the series of a queue.

-- One row gives a part of a queue's day. Its parts add up.
create table queue_quota (
    day date,
    cluster varchar,
    scheduler varchar,
    queue varchar,
    cohort varchar,
    nominal_gpu_hours decimal(20, 6),
    used_gpu_hours decimal(20, 6),
    borrowed_gpu_hours decimal(20, 6),
    pending_gpu_hours decimal(20, 6),
    pending_job_hours decimal(20, 6)
);

-- The query of this name says what a row is.
create table queue_backlog (
    cluster varchar,
    scheduler varchar,
    queue varchar,
    resource varchar,
    hour_ms bigint,
    since_ms bigint,
    from_ms bigint,
    to_ms bigint,
    cards double,
    jobs double
);

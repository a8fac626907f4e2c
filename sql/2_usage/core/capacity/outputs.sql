-- A source adds what it knows of its nodes' health, and of work that waits, to these tables. Each may stay empty.

-- One row is a span in which a node was out of service. Spans may overlap, but those with `cards` add up.
create table node_outage (
    cluster varchar,
    node varchar,
    from_ms bigint,
    to_ms bigint,
    cause varchar,
    -- It is null for the whole node.
    cards double
);

-- One row is a span in which work could have run on GPUs and did not.
create table source_wait (
    cluster varchar,
    pod_key ubigint,
    -- It is null for work of which a queue shows only the sum.
    name varchar,
    -- If this run held cards that day, it says whose the wait was, and for how many of which.
    run_key ubigint,
    since_ms bigint,
    from_ms bigint,
    to_ms bigint,
    jobs bigint,
    -- These are the cards of one job, and the values of card_kind that would do. Null stands for any.
    cards double,
    kinds varchar[],
    -- It is waiting or gave_up, or null if the work started that day.
    status varchar
);

-- One row says that a source shows `health` or `waiting` in an hour.
create table source_sight (
    cluster varchar,
    is_of_jobs boolean,
    hour_ms bigint,
    shows varchar
);

-- The queries of these names say what a row is.
create table down_span (
    cluster varchar,
    node varchar,
    hour_ms bigint,
    from_ms bigint,
    to_ms bigint,
    cards double
);

create table outage_period (
    cluster varchar,
    node varchar,
    cause varchar,
    from_ms bigint,
    to_ms bigint
);

create table queued_work (
    cluster varchar,
    pod_key ubigint,
    name varchar,
    since_ms bigint,
    from_ms bigint,
    to_ms bigint,
    jobs bigint,
    cards double,
    kinds varchar[],
    node_class varchar,
    status varchar
);

create table stranded_hour (
    cluster varchar,
    kind varchar,
    hour_ms bigint,
    hours double
);

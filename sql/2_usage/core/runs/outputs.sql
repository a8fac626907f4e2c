-- A source adds what it knows of its runs to this table. A run is a batch job's allocation, or one life of a pod.

-- One row is a run. What the source does not know is null.
create table source_run (
    cluster varchar,
    namespace varchar,
    -- A pod's run is found by this name, and by the time from which the name stood for it.
    pod varchar,
    from_ms bigint,
    run varchar,
    run_key ubigint,
    -- It is a run even if it holds no GPU.
    is_batch boolean,
    -- A run of no length has no holding to give it an identity, so it names one here.
    pod_key ubigint,
    started_ms bigint,
    ended_ms bigint,
    outcome varchar,
    waited_seconds bigint
);

-- Every source of holdings fills these tables, as far as it can, and the core reads them without knowing the source.

-- One row says what a container of a pod held in an hour.
create table pod_container (
    cluster varchar,
    source varchar,
    node varchar,
    namespace varchar,
    pod varchar,
    container varchar,
    -- It is false for a row that only carries volumes which no pod mounts.
    is_pod boolean,
    workload varchar,
    -- It is the key of the pod's row in pod_identity.
    pod_key ubigint,
    hour_ms bigint,
    started_ms bigint,
    ended_ms bigint,
    running_hours double,
    cpu_used_hours double,
    ram_used_hours double,
    cpu_hours double,
    ram_hours double,
    -- These are units of nvidia.com/gpu, from a source that does not list the devices.
    gpu_hours double,
    is_gpu_shared boolean,
    is_daemon boolean,
    -- The pod belongs to a Job.
    is_batch boolean,
    -- The source answered without its own metrics in this hour.
    is_unscraped boolean,
    volumes varchar,
    -- These are the requested devices, by their resource's name as kube-state-metrics spells it.
    devices map (varchar, double),
    -- This part of running_hours fell in a gap of the source.
    bridged_share double,
    -- The source leaves out the time in which it was down, and knows a pod only by its name.
    omits_outages boolean
);

-- One row says what a batch job held on one of its nodes in an hour. The columns are those of pod_container.
create table job_container (
    cluster varchar,
    source varchar,
    node varchar,
    namespace varchar,
    pod varchar,
    container varchar,
    is_pod boolean,
    workload varchar,
    pod_key ubigint,
    hour_ms bigint,
    started_ms bigint,
    ended_ms bigint,
    running_hours double,
    cpu_hours double,
    ram_hours double,
    gpu_hours double,
    is_gpu_shared boolean,
    is_unscraped boolean,
    devices map (varchar, double),
    bridged_share double,
    -- An exporter knows the job by this id.
    job_id varchar,
    run_key ubigint
);

-- One row has everything that rules can see of a pod or a job. Pods that look the same share a row, so that rules are
-- matched once.
create table pod_identity (
    pod_key ubigint,
    cluster varchar,
    namespace varchar,
    workload varchar,
    labels varchar,
    namespace_labels varchar,
    own_labels varchar[],
    node_labels varchar,
    account varchar,
    priority_class varchar,
    -- These two are known only if a dimension asks for them.
    job_user varchar,
    job_name varchar,
    -- It stands only for work that waited, or for runs of no length, so it has no say in any charge.
    holds_nothing boolean
);

-- One row says how much of an hour a source saw in a cluster. An hour of which it saw nothing has no row.
create table source_hour (
    cluster varchar,
    source varchar,
    hour_ms bigint,
    share_seen double
);

-- One row is a node that a source lists in an hour.
create table listed_node (
    cluster varchar,
    node varchar,
    hour_ms bigint,
    is_seen_throughout boolean,
    lacks_minutes boolean,
    labels varchar,
    gpu_count double,
    cpu_cores double,
    ram_bytes double,
    -- A source that has no heartbeats says for how long the node was there, but not when.
    listed_ms bigint,
    -- The source has the node's whole capacity, and nvidia.com/gpu is not in it.
    offers_no_gpu boolean
);

-- One row gives the GiB-hours that a pod identity held of a volume in an hour.
create table reported_volume (
    cluster varchar,
    pod_key ubigint,
    hour_ms bigint,
    storage_class varchar,
    gib_hours double,
    bridged_share double
);

-- One row says how much of the day a source of a cluster saw.
create table cluster_coverage (
    kind varchar,
    name varchar,
    hours_seen double,
    records bigint,
    measures_gpus boolean
);

-- One row is a finding on the holdings, whatever the prices.
create table holding_problem (
    code varchar,
    subject varchar,
    message varchar,
    -- This share of the cluster's held cost is missing.
    lost_share double
);

-- One row gives hours that something held and that no holder is charged for, with the finding that says why. They must
-- not pass for idle time.
create table unplaced_use (
    code varchar,
    subject varchar,
    message varchar,
    cluster varchar,
    resource varchar,
    hour_ms bigint,
    hours double,
    -- It is null if the hours may be on any node of the cluster.
    node varchar
);

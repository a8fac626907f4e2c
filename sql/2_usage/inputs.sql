-- Python fills these tables for a day's usage. They hold no price and no team, so that a new tariff or rule does not
-- read the stored inputs again.

create table usage_day (
    day date not null,
    -- It is 24, except for today.
    finished_hours integer not null,
    has_tag_rules boolean not null,
    idle_below double not null,
    idle_minutes double not null,
    -- These say, for each dimension, where a request has its value. They are empty if no dimension is for requests.
    tag_prefixes varchar[] not null,
    request_fields varchar[] not null
);

create table cluster_source (
    cluster varchar not null,
    is_read boolean not null,
    -- It is opencost or prometheus, or null if the cluster has only Slurm.
    pod_source varchar,
    -- The source counts only nvidia.com/gpu, so the holders of other resources are known only from scraped requests.
    counts_only_plain_gpus boolean not null,
    has_slurm boolean not null,
    are_gpus_tracked boolean not null,
    has_prometheus boolean not null,
    node_label varchar not null,
    ignore_nodes varchar[] not null
);

-- These are the rows of registered_node, with their classes and sizes only.
create table registered_size (
    node_id integer not null,
    cluster varchar not null,
    node varchar not null,
    is_in_service boolean not null,
    node_class varchar,
    gpu_model varchar,
    gpus integer,
    cpu_cores double,
    ram_gib double,
    storage_gib double,
    storage_classes varchar[],
    replicas integer,
    mig_profile varchar,
    mig_slices integer,
    -- One unit of each resource takes this many cards. The names are in kube-state-metrics' spelling, lower-cased.
    gpu_resources struct(resource varchar, cards double)[]
);

-- One row is a `rented` rule of the day, with the sizes of its class. Of those that match a node, the lowest counts.
create table rented_rule (
    rule integer not null,
    cluster varchar not null,
    node_class varchar not null,
    node_globs varchar[] not null,
    label_globs struct(name varchar, globs varchar[])[] not null,
    gpu_model varchar,
    gpus integer not null,
    cpu_cores double not null,
    ram_gib double not null,
    replicas integer,
    mig_profile varchar,
    mig_slices integer,
    gpu_resources struct(resource varchar, cards double)[]
);

-- One row is a label in a model's engine_metrics. Of the models that match a series, the lowest rank wins.
create table engine_selector (
    rank integer not null,
    model varchar not null,
    label_key varchar not null,
    globs varchar[] not null
);

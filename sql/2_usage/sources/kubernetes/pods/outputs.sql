-- This table stays empty unless pods are read from Prometheus. The query of the same name says what a row is.

create table listed_pod (
    pod_id integer,
    cluster varchar,
    namespace varchar,
    pod varchar,
    uid varchar,
    node varchar,
    first_ms bigint,
    last_ms bigint,
    creator_kind varchar,
    creator_name varchar,
    priority_class varchar
);

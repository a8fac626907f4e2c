-- This table stays empty on a day without series of states. The query of the same name says what a row is.

create table state_span (
    cluster varchar,
    metric varchar,
    labels varchar,
    from_ms bigint,
    to_ms bigint,
    reading double
);

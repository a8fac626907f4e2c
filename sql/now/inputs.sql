-- `finops now` reads only the last hour. These tables say for how long before it a card had been idle.

-- One row gives the highest reading of an exporter's series in an earlier hour.
create table earlier_peak (
    cluster varchar not null,
    metric varchar not null,
    labels varchar not null,
    hour_ms bigint not null,
    peak double
);

-- These are the latest rows of the published idle_episodes.
create table earlier_episode (
    cluster varchar not null,
    device varchar,
    namespace varchar,
    pod varchar,
    started_at timestamp not null,
    ended_at timestamp not null
);

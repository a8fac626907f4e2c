-- What `finops explain` was asked about.

-- One row. stated_amount is what the statements show for a workload, if one month's statements show all of it.
create table explained_subject (
    scope varchar not null,
    subject varchar not null,
    stated_amount decimal(24, 4)
);

-- The rows of workload_name that were asked for: one for each cluster that has the name.
create table explained_workload (
    cluster varchar not null,
    namespace varchar not null,
    name varchar not null
);

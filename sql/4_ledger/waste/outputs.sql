-- This table stays empty, and its query is not planned, in a month in which no engine has shown its capacity.

create table model_advice (
    team varchar,
    cluster varchar,
    namespace varchar,
    workload varchar,
    kind varchar,
    gpu_hours decimal(38, 6),
    cost decimal(38, 18),
    days date[],
    advice varchar
);

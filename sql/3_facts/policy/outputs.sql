-- These tables are declared, so that their queries can be skipped on a day that does not need them.

create table adjustment (
    day date,
    description varchar,
    for_month date,
    part varchar,
    origin varchar,
    team varchar,
    written_team varchar,
    named_team varchar,
    pool varchar,
    follows_cost boolean,
    cluster varchar,
    namespace varchar,
    cost decimal(38, 18)
);

-- These tables are declared, so that their queries can be skipped in a month that does not need them.

create table part_balance (
    part varchar,
    origin varchar,
    origins varchar[],
    actual decimal(38, 18),
    true_up decimal(38, 18),
    reversal decimal(38, 18),
    drift decimal(38, 18),
    rounding double,
    doubtful decimal(38, 18),
    doubled decimal(38, 18)
);

create table true_up_reversal (
    day date,
    part varchar,
    origin varchar,
    team varchar,
    cluster varchar,
    namespace varchar,
    pool varchar,
    rule varchar,
    description varchar,
    cost decimal(38, 18)
);

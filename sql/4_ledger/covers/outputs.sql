-- These tables are declared, so that their queries can be skipped in a month that does not need them.

create table cover_balance (
    bill varchar,
    cover varchar,
    part varchar,
    is_unowned boolean,
    origin varchar,
    provider varchar,
    issuer varchar,
    last_day date,
    billed_cost decimal(38, 18),
    waiting_cost decimal(38, 18),
    estimated_cost decimal(38, 18),
    awaited_cost decimal(38, 18),
    awaited_from date,
    blind_day date,
    difference decimal(38, 18),
    unobserved_cost decimal(38, 18)
);

create table cover_charge (
    bill varchar,
    cover varchar,
    model varchar,
    cluster varchar,
    namespace varchar,
    day date,
    origin varchar,
    team varchar,
    rule varchar,
    cost decimal(38, 18),
    part varchar,
    provider varchar,
    issuer varchar,
    description varchar,
    kind varchar
);

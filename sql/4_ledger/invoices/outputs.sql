-- These tables are declared, so that their queries can be skipped in a month that does not need them.

create table possible_double_charge (
    row_id bigint,
    part varchar,
    target varchar
);

create table month_cover (
    day date,
    bill varchar,
    cover varchar,
    part varchar,
    target varchar,
    is_unowned boolean,
    has_rows boolean,
    is_observed boolean,
    is_whole boolean,
    is_implied boolean
);

create table standing_estimate (
    day date,
    part varchar,
    target varchar,
    vendor varchar,
    team varchar,
    cluster varchar,
    namespace varchar,
    cost decimal(38, 18),
    is_carried boolean,
    bill varchar,
    cover varchar,
    is_awaited boolean
);

create table treated_bill (
    day date,
    bill varchar,
    provider varchar,
    issuer varchar,
    service varchar,
    service_category varchar,
    sub_account varchar,
    sub_account_name varchar,
    category varchar,
    line_item varchar,
    item_id ubigint,
    spans_days boolean,
    is_unused boolean,
    is_excluded boolean,
    is_separate boolean,
    named_team varchar,
    team varchar,
    rule varchar,
    dimension_values varchar[],
    original_currency varchar,
    records bigint,
    original_billed_cost decimal(38, 18),
    original_effective_cost decimal(38, 18),
    exchange_rate decimal(24, 12),
    billed_cost decimal(38, 18),
    effective_cost decimal(38, 18),
    amount decimal(38, 18),
    cover varchar,
    is_use boolean,
    is_compared boolean,
    repeats varchar,
    may_pay_for varchar,
    treatment varchar
);

-- These tables are declared, so that their queries can be skipped on a day that does not need them.

create table booked_bill (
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
    covers varchar[],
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
    amount decimal(38, 18)
);

create table day_cover (
    day date,
    bill varchar,
    cover varchar,
    part varchar,
    target varchar,
    is_unowned boolean,
    has_rows boolean,
    is_observed boolean
);

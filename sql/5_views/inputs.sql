-- The tables that a command fills for its reports.

-- The days that a report covers, and those that it is compared with, whose amounts are multiplied by against_scale.
create table report_period (
    first_day date not null,
    last_day date not null,
    against_first_day date,
    against_last_day date,
    against_scale double
);

-- The rows of actuals.csv for the report's month.
create table actual_amount (
    part varchar not null,
    origin varchar,
    amount decimal(20, 6) not null,
    exchange_rate double not null
);

-- The rows of tagged_cost, with a column for each key that the reader groups them by.
create table keyed_cost (
    day date not null,
    kind varchar not null,
    cost decimal(38, 18) not null,
    unused_cost decimal(38, 18),
    unmeasured_cost decimal(38, 18),
    key_0 varchar not null,
    key_1 varchar
);

-- One row says how statements are laid out. finops/views/statements/listing.py describes the limits.
create table listing (
    team_lines bigint not null,
    other_lines bigint not null,
    changes bigint not null,
    job_lines bigint not null,
    page_lines integer not null,
    page_values integer not null,
    only_scope varchar,
    only_subjects varchar[],
    sections varchar[] not null,
    cost_columns varchar[] not null
);

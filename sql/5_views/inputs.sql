-- The tables that a command fills for its reports.

-- The days that a report covers, and those that it is compared with, whose amounts are multiplied by against_scale.
create table report_period (
    first_day date not null,
    last_day date not null,
    against_first_day date,
    against_last_day date,
    against_scale double
);

-- The rows of actuals.csv for one month.
create table actual_amount (
    month date not null,
    part varchar not null,
    origin varchar,
    amount decimal(20, 6) not null,
    exchange_rate double not null
);

-- What the journals credit for one month's cost, in whole cents. finops/views/posting.py rounds it.
create table posted_amount (
    kind varchar not null,
    part varchar not null,
    origin varchar,
    amount decimal(38, 6) not null
);

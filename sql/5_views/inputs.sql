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

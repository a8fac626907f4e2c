-- These tables are declared, so that their queries can be skipped in a month that does not need them.

create table tag_finding (
    day date,
    code varchar,
    subject varchar,
    message varchar,
    amount decimal(38, 18)
);

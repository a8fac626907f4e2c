-- Python fills these tables for a fetch.

create table fetch_day (
    day date not null
);

-- The tables that Python fills for a fetch.

create table fetch_day (
    day date not null
);

-- The files of a log that belong to the day: those named for it or, where names have no date, those that reach it.
create table log_file (
    file integer not null,
    is_named_for_day boolean not null
);

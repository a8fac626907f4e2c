-- The tables that Python fills for a bill. `bill_cell` is a view of the file, with the columns that cells.py names.

-- The one file that is being read, with the settings of its bill.
create table bill_file (
    file varchar not null,
    provider varchar not null,
    currency varchar,
    tag_keys varchar[] not null
);

-- The stored rows that stay: those of a file or, for a cost API, those of a day.
create table kept_bill_file (
    file varchar,
    day date
);

-- Python fills these tables for a bill. `bill_cell` has the columns that cells.py names, and each row's `file`.
-- `delivered_bill_row` is a view of a month's rows, stored and newly read, before any has replaced another.

-- One row says how `bill_cell` is read. That view holds one FOCUS file, or a month's pages of a cost API.
create table bill_file (
    provider varchar not null,
    currency varchar,
    tag_keys varchar[] not null,
    is_timed boolean not null  -- Its rows are told apart by the time at which they start.
);

-- One row is a day and account of a cost API whose stored rows stay, or whose rows are set aside.
create table kept_bill_account (
    day date not null,
    sub_account varchar,
    is_stored boolean not null,
    is_aside boolean not null
);

-- One row says that the `successors` replace the rows of `files` on one day. Rows that span days are judged apart.
-- Unless is_whole, only the services and categories that the successors have on that day are replaced, and with
-- spares_use no usage is. Unless is_for_all_accounts, an account that the successors lack altogether stays.
-- Rows that start before `since`, or from `upto` on, stay too. With is_doubted, rows are set aside and not dropped.
create table bill_restatement (
    files varchar[] not null,
    successors varchar[] not null,
    day date not null,
    spans_days boolean not null,
    is_whole boolean not null,
    spares_use boolean not null,
    is_for_all_accounts boolean not null,
    is_doubted boolean not null,
    since timestamp,
    upto timestamp
);

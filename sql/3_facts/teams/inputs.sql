-- Python fills this table, by which a job's team is found.

-- One row is an account of the day's tree. If that tree lacks a job's account, the table also has the accounts of the
-- month's other trees, each with the parent of the nearest day, and those in which the month's jobs ran. It is empty if
-- nothing selects on accounts.
create table known_account (
    cluster varchar not null,
    account varchar not null,
    parent varchar,
    is_in_tree boolean not null
);

-- The bills of the day, as Python fills them in. Their rows arrive as stored_bill.

create table bill_source (
    bill varchar not null,
    is_billed_cost boolean not null,
    excludes_tax boolean not null,
    hours_seen double not null
);

-- One unit of each currency in the workspace's.
create table bill_rate (
    currency varchar not null,
    exchange_rate decimal(24, 12) not null
);

-- One row per cover and model or class. part is external or rented. A cover is also the target of selectors.
create table cover_entry (
    bill varchar not null,
    cover varchar not null,
    part varchar not null,
    target varchar not null,
    is_unowned boolean not null,
    has_rows boolean not null
);

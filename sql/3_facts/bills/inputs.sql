-- Python fills these tables for the day's bills. Their rows arrive as stored_bill.

create table bill_source (
    bill varchar not null,
    is_billed_cost boolean not null,
    excludes_tax boolean not null,
    hours_seen double not null
);

-- One row says what one unit of a currency is worth in the workspace's currency.
create table bill_rate (
    currency varchar not null,
    exchange_rate decimal(24, 12) not null
);

-- One row is a model or a class of a cover. part is external or rented. A cover is also the target of selectors.
create table cover_entry (
    bill varchar not null,
    cover varchar not null,
    part varchar not null,
    target varchar not null,
    is_unowned boolean not null,
    has_rows boolean not null
);

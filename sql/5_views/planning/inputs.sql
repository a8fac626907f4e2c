-- The tables that `finops plan move` fills.

-- The one move that is asked about. The host's pods serve the model; the two differ only if the model is an adapter.
create table planned_move (
    api varchar not null,
    model varchar not null,
    host varchar not null,
    max_utilisation double not null,
    set_price double,
    owners_pay boolean not null
);

-- Today's token weights of the host and of each of its adapters.
create table planned_weight (
    model varchar not null,
    input_weight double not null,
    cached_weight double not null,
    output_weight double not null
);

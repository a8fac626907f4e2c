-- The tables that Python fills for a month.

create table run_month (
    month date not null,
    status varchar not null,
    days_expected integer not null,
    first_day date not null,
    organisation varchar not null,
    currency varchar not null,
    idle_minutes double not null,
    office_from integer not null,
    office_until integer not null,
    office_timezone varchar not null
);

-- Closed months that were worked out again. Their tables arrive as revised_<table>, and the frozen as closed_<table>.
create table revised_month (
    month date not null,
    cause varchar not null
);

-- lost is null where the inputs have expired and the adjustments have changed since.
create table unrevised_month (
    month date not null,
    lost varchar
);

create table team_entry (
    team varchar not null,
    cost_centre varchar,
    budget double
);

-- The kinds of charge. finops/schema/charges.yaml declares them, and says what each column means.
create table charge_kind (
    kind varchar not null,
    cost_column varchar not null,
    account varchar not null,
    section varchar not null,
    capacity varchar,
    hosting varchar,
    nets_with varchar,
    is_one_time boolean not null,
    focus_description varchar not null,
    focus_class varchar,
    focus_resource varchar
);

create table finding_code (
    code varchar not null,
    severity varchar not null
);

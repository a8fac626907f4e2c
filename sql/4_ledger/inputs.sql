-- Python fills these tables for a month.

create table run_month (
    month date not null,
    status varchar not null,
    days_expected integer not null,
    first_day date not null,
    year_start date not null,
    year_end date not null,
    organisation varchar not null,
    currency varchar not null,
    idle_minutes double not null,
    office_from integer not null,
    office_until integer not null,
    office_timezone varchar not null
);

-- One row is a closed month that was worked out again. Its new tables are revised_<table>, its frozen closed_<table>.
create table revised_month (
    month date not null,
    cause varchar not null
);

-- One row is a closed month that cannot be worked out again. `lost` names its missing inputs. It is null in a row which
-- says that the adjustments have changed since the inputs were lost or expired.
create table unrevised_month (
    month date not null,
    lost varchar
);

create table team_entry (
    team varchar not null,
    budget double,
    year_budget double
);

-- One row is a name that is an alias on the month's last day. successor is the end of its chain of aliases, and
-- next_name the next step, or null for a team that was merged along with its department. gives_entry says that the next
-- name has taken over this one's entry in the directory.
create table team_successor (
    team varchar not null,
    successor varchar not null,
    next_name varchar,
    gives_entry boolean not null
);

-- A family is the names that aliases join or part within the month. One row is one of those names on a day. day_names
-- are the family's names that are no alias on the day, the shortest-lived first. entries counts its directory entries.
create table team_family (
    day date not null,
    team varchar not null,
    family varchar not null,
    day_names varchar[] not null,
    entries integer not null
);

-- One row pairs a name that has no entry in the directory with a `lender`, which is another name of the same team that
-- has one. Before the alias between them begins, successor is the new name.
create table entry_fallback (
    day date not null,
    team varchar not null,
    lender varchar not null,
    successor varchar
);

-- These two have a row for each day of the month on which the team has one.
create table team_centre (
    day date not null,
    team varchar not null,
    cost_centre varchar not null
);

create table team_parent (
    day date not null,
    team varchar not null,
    parent varchar not null
);

-- position is the dimension's place in the facts' dimension_values.
create table dimension_entry (
    position integer not null,
    dimension varchar not null,
    has_label boolean not null,
    has_field boolean not null,
    max_values integer not null
);

-- One row is one of today's dimensions. is_added says that the closed month which is being filled lacks it.
create table filled_dimension (
    dimension varchar not null,
    is_added boolean not null
);

-- One row gives the cost in a closed month for which the dimensions that were added since have no value.
create table unfilled_month (
    month date not null,
    dimensions varchar not null,
    cost double not null
);

-- One row is a kind of charge. finops/schema/charges.yaml declares them, and says what each column means.
create table charge_kind (
    kind varchar not null,
    cost_column varchar not null,
    account varchar not null,
    section varchar not null,
    capacity varchar,
    hosting varchar,
    nets_with varchar,
    tags_follow varchar,
    is_one_time boolean not null,
    focus_description varchar not null,
    focus_class varchar,
    focus_resource varchar
);

-- One row is an amount that the month's adjustments are set against. Its kind is `actual`; `later`, for an adjustment
-- that a later month books for this one; or `closed`, for the modelled cost at the close or, in an open month, when it
-- was adjusted.
create table tie_out_entry (
    kind varchar not null,
    part varchar not null,
    origin varchar,
    description varchar,
    amount decimal(20, 6) not null,
    exchange_rate double not null,
    minor_unit double not null
);

-- These are the rows of doubted_share in earlier months, as they are known today.
create table earlier_doubted_share (
    for_month date not null,
    part varchar not null,
    origins varchar[] not null,
    is_of_true_ups boolean not null,
    share double not null
);

-- One row says what a later month's day knows of a run that was still going when this month ended. The next day has a
-- row even if it knows none, as a run that it lacks is over.
create table later_run (
    day date not null,
    run_key ubigint,
    ended_ms bigint,
    outcome varchar
);

create table finding_code (
    code varchar not null,
    severity varchar not null
);

-- One row sums what is stored of a bill, by day and currency. Days that have not been run are here too.
create table bill_delivery (
    bill varchar not null,
    day date not null,
    records bigint not null,
    billed_cost decimal(38, 18) not null,
    exchange_rate decimal(24, 12),
    was_charged_whole boolean not null  -- The month was closed by a release that held no row aside.
);

create table bill_remark (
    bill varchar not null,
    code varchar not null,
    message varchar not null,
    amount decimal(38, 18)
);

-- The settings that decide who sees which team. A span includes both of its days.

-- Who is listed for which team. A viewer is a user or a group of the portal, or a role of PostgreSQL.
create table listed_viewer (
    viewer varchar not null,
    team varchar not null,
    first_day date not null,
    last_day date not null,
    -- Whether the team's own entry in the directory lists it.
    is_in_own_entry boolean
);

-- The entries of teams.aliases. `until` is the first day on which one no longer holds.
create table written_alias (
    name varchar not null,
    since date not null,
    until date not null
);

-- The team at the end of each alias's chain.
create table alias_span (
    name varchar not null,
    team varchar not null,
    first_day date not null,
    last_day date not null
);

-- The names that have teams below them.
create table department_span (
    name varchar not null,
    first_day date not null,
    last_day date not null
);

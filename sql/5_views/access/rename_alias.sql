-- One row is an alias that only renames a team: nothing but the old name's cost has come under the new one.
-- Any other alias is a merger.
with dated as (
    select
        written_alias.name as old_name,
        written_alias.until,
        -- The tables have the new name from this day. A closed month can put it after the alias's own.
        greatest(written_alias.since, if(team_life.last_day < written_alias.until - 1, team_life.last_day + 1, null))
            as since
    from written_alias
    left join team_life on written_alias.name = team_life.team
),

named as (
    select
        dated.*,
        alias_span.team as new_name
    from dated
    inner join alias_span
        on dated.old_name = alias_span.name and dated.since between alias_span.first_day and alias_span.last_day
    -- Without a day before it, nothing shows whether the new name was in use.
    where dated.old_name <> alias_span.team and dated.since > (select min(first_day) from team_life)
),

-- These are the new name, and all that lead to it without having led to the old one.
other_names as (
    select
        *,
        new_name as team
    from named
    union all
    select
        named.*,
        joining.name as team
    from named
    inner join alias_span as joining
        on named.new_name = joining.team and named.since between joining.first_day and joining.last_day
    anti join alias_span as earlier
        on
            joining.name = earlier.name and named.old_name = earlier.team
            and named.since - 1 between earlier.first_day and earlier.last_day
    where joining.name <> named.old_name
),

with_viewers as (
    select team from listed_viewer
    where is_in_own_entry
),

mergers as (
    select named.* from named
    -- The viewers of a team that becomes a department would see the other teams in it.
    semi join department_span as later
        on named.new_name = later.name and named.since between later.first_day and later.last_day
    anti join department_span as earlier
        on named.old_name = earlier.name and named.since - 1 between earlier.first_day and earlier.last_day
    union all
    select other_names.* exclude (team) from other_names
    inner join team_life using (team)
    where team_life.first_day < other_names.since or team_life.last_day >= other_names.until
)

select distinct
    old_name,
    new_name,
    since,
    until,
    until = date '9999-12-31' as is_lasting,
    new_name in (select team from with_viewers) as has_own_viewers
from named
anti join mergers using (old_name, since, until)

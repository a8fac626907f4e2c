-- One row is a span for which a viewer is listed for a team, or for another name of that team.
-- A listing that begins with a merger does not open the team's past, and passes to no other name.
with recursive from_the_start as (
    select
        viewer,
        team,
        date '0001-01-01' as first_day,
        max(last_day) as last_day
    from listed_viewer
    group by viewer, team
    having min(first_day) = date '0001-01-01'
),

-- In these two steps, the span has the days on which a further rename is followed.
later_names as (
    select * from from_the_start
    union
    select
        later_names.viewer,
        rename_alias.new_name as team,
        rename_alias.since as first_day,
        rename_alias.until - 1 as last_day
    from later_names
    inner join rename_alias
        on
            later_names.team = rename_alias.old_name
            and rename_alias.since - 1 between later_names.first_day and later_names.last_day
    -- A new name with viewers of its own is closed to the old name's.
    where not rename_alias.has_own_viewers
),

earlier_names as (
    select * from from_the_start
    union
    select
        earlier_names.viewer,
        rename_alias.old_name as team,
        earlier_names.first_day,
        rename_alias.since - 1 as last_day
    from earlier_names
    inner join rename_alias
        on earlier_names.team = rename_alias.new_name and earlier_names.last_day >= rename_alias.since
    where rename_alias.is_lasting
),

other_names as (
    select * from later_names
    union
    select * from earlier_names
)

select
    viewer,
    team,
    first_day,
    last_day,
    'listed' as reason
from listed_viewer
union
select
    viewer,
    team,
    date '0001-01-01' as first_day,
    date '9999-12-31' as last_day,
    'renamed' as reason
from other_names
anti join from_the_start using (viewer, team)

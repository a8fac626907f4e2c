-- One row says that a viewer sees a team on each day of a stretch, and why. The portal and PostgreSQL both go by it.
--   listed:  the settings list the viewer for the team.
--   renamed: the viewer sees the same team under another name.
--   below:   the team was below such a department on those days.
with recursive given as (
    -- This needs no team_tree, which a warehouse of an earlier release lacks.
    select
        viewer_team.viewer,
        viewer_team.team,
        access_stretch.first_day as day,
        viewer_team.reason
    from viewer_team
    inner join access_stretch on access_stretch.first_day between viewer_team.first_day and viewer_team.last_day
),

seen as (
    select * from given
    union all
    select
        given.viewer,
        team_tree.team,
        given.day,
        'below' as reason
    from given
    inner join team_tree on given.day = team_tree.day and given.team = team_tree.ancestor
    where team_tree.depth > 0
),

-- In the month of a rename, a day of the name that is in use opens the other name too. Else neither name's month would
-- be whole.
other_name as (
    select
        access_stretch.first_day as day,
        access_stretch.first_day < rename_alias.since as is_before,
        if(is_before, rename_alias.old_name, rename_alias.new_name) as team,
        if(is_before, rename_alias.new_name, rename_alias.old_name) as other_team,
        is_before and rename_alias.has_own_viewers as is_closed
    from rename_alias
    inner join access_stretch on month_of(rename_alias.since) = access_stretch.month
    where is_before or rename_alias.is_lasting
),

widened as (
    select
        seen.viewer,
        seen.team,
        seen.day,
        seen.reason = 'below' as is_below
    from seen
    semi join other_name using (day, team)
    union
    select
        widened.viewer,
        other_name.other_team as team,
        widened.day,
        widened.is_below
    from widened
    inner join other_name using (day, team)
    where widened.is_below or not other_name.is_closed
),

reasons as (
    select * from seen
    union all
    select
        viewer,
        team,
        day,
        if(is_below, 'below', 'renamed') as reason
    from widened
)

select
    reasons.viewer,
    reasons.team,
    access_stretch.first_day,
    access_stretch.last_day,
    case when bool_or(reason = 'listed') then 'listed' else max(reason) end as reason
from reasons
inner join access_stretch on reasons.day = access_stretch.first_day
group by all

-- team_access and team_month_access in short. One row has the teams that a viewer sees for the same unbroken span of
-- days or of months. A day that does not count breaks no span.
with steps as (
    select
        'day' as step,
        first_day,
        last_day,
        row_number() over (order by first_day) as place
    from access_stretch
    where counts
    union all
    select
        'month' as step,
        month as first_day,
        month as last_day,
        row_number() over (order by month) as place
    from periods
),

seen as (
    select
        'day' as step,
        viewer,
        team,
        first_day
    from team_access
    union all
    select
        'month' as step,
        viewer,
        team,
        month as first_day
    from team_month_access
),

numbered as (
    select
        *,
        place - row_number() over (partition by step, viewer, team order by place) as hidden_before
    from seen
    inner join steps using (step, first_day)
),

spans as (
    select
        step,
        viewer,
        team,
        min(first_day) as first_day,
        max(last_day) as last_day
    from numbered
    group by step, viewer, team, hidden_before
)

select
    viewer,
    step,
    first_day,
    last_day,
    list(team) as teams
from spans
group by viewer, step, first_day, last_day

-- The full cost of each team, each department and the estate by each dimension.
-- One row per subject, dimension and value that has cost. `place` ranks the values, and is null for the two stand-ins.
with spread_out as (
    select
        day,
        team,
        unnest(map_keys(tags)) as dimension,
        unnest(map_values(tags)) as value,
        cost
    from tagged_cost
    cross join report_period
    where day between first_day and last_day
),

summed as (
    select
        team,
        team_place.ancestors,
        spread_out.dimension,
        spread_out.value,
        sum(spread_out.cost) as cost
    from spread_out
    left join team_place using (day, team)
    group by all
),

subjects as (
    select
        'team' as scope,
        team as subject,
        dimension,
        value,
        cost
    from summed
    union all
    select
        'department' as scope,
        unnest(list_intersect(ancestors, (select list(distinct department_day.department) from department_day)))
            as subject,
        dimension,
        value,
        cost
    from summed
    union all
    select
        'estate' as scope,
        '' as subject,
        dimension,
        value,
        cost
    from summed
),

totals as (
    select
        scope,
        subject,
        dimension,
        value,
        value in ('__none__', '__other__') as is_stand_in,
        sum(subjects.cost) as cost
    from subjects
    group by scope, subject, dimension, value
    -- Credits can cancel a value. __none__ stays, so that a dimension always has a row to carry the total.
    having value = '__none__' or not is_dust(sum(subjects.cost))
)

select
    * exclude (is_stand_in),
    if(
        is_stand_in,
        null,
        row_number() over (partition by scope, subject, dimension, is_stand_in order by abs(cost) desc, value)
    ) as place
from totals

-- Who has a statement for the days that the report compares with. One row per team, department and namespace.
with costs as (
    select distinct
        team,
        cluster,
        namespace
    from namespace_cost
    cross join report_period
    where day between against_first_day and against_last_day
)

select
    'team' as scope,
    null as cluster,
    team as name
from costs
union
select
    'namespace' as scope,
    cluster,
    namespace as name
from costs
where namespace <> '__none__'
union
select
    'department' as scope,
    null as cluster,
    unnest(ancestors[2:]) as name
from team_place
where not is_current

-- budget_status in the month of the report's first day. is_leading marks the row that covers all the others, if any.
with outlooks as materialized (
    select budget_status.*
    from budget_status
    cross join report_period
    where month = month_of(first_day)
),

covering as (
    select
        team_tree.ancestor as team,
        count(distinct team_tree.team) as teams
    from team_tree
    semi join outlooks using (team)
    group by team_tree.ancestor
)

select
    outlooks.*,
    coalesce(covering.teams = count(*) over (), false) as is_leading
from outlooks
left join covering using (team)

-- Each day with the first of its stretch: the days of one month that follow each other under the same tree.
with trees as (
    select
        day,
        list([team, ancestor, cast(depth as varchar)] order by team, depth) as tree
    from team_tree
    group by day
),

marked as (
    select
        day,
        coalesce(lag(tree) over (partition by month_of(day) order by day) <> tree, true) as is_first
    from trees
)

select
    day,
    max(if(is_first, day, null)) over (order by day) as since
from marked

-- One row is a stretch of days within a month in which nobody's access changes, so that its first day stands for all.
-- It counts towards a whole month if its days have cost, or if no day of the month has.
with days as (
    select
        periods.month,
        periods.month + cast(offsets.range as integer) as day
    from periods
    inner join range(31) as offsets on offsets.range < days_in_month(periods.month)
),

-- A row is hashed twice. With a single hash, two teams could swap departments without changing the sum.
trees as (
    select
        day,
        sum(hash(hash(team, ancestor))) as tree
    from team_tree
    group by day
),

described as (
    select
        days.*,
        coalesce(trees.tree, 0) as tree,
        days.day in (select day from team_cost) as has_cost
    from days
    left join trees using (day)
),

marked as (
    select
        *,
        has_cost or not bool_or(has_cost) over (partition by month) as counts,
        day = month
        or tree <> lag(tree) over (order by day)
        or has_cost <> lag(has_cost) over (order by day)
        or day in (select first_day from viewer_team)
        or day - 1 in (select last_day from viewer_team)
        or day in (select since from rename_alias) as is_first
    from described
)

select
    month,
    day as first_day,
    coalesce(lead(day) over (partition by month order by day) - 1, last_day(day)) as last_day,
    counts
from marked
where is_first

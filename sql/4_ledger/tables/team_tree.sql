-- One row pairs a team with itself, or with a department above it, on a day.
with recursive teams as (
    select team from team_cost
    union
    select team from team_entry
),

days as (
    select distinct day from team_cost
),

tree as (
    select
        days.day,
        teams.team,
        teams.team as ancestor,
        0 as depth
    from days
    cross join teams
    union all
    select
        tree.day,
        tree.team,
        team_parent.parent as ancestor,
        tree.depth + 1 as depth
    from tree
    left join borrowed_entry on tree.day = borrowed_entry.day and tree.ancestor = borrowed_entry.team
    inner join team_parent
        on tree.day = team_parent.day and coalesce(borrowed_entry.lender, tree.ancestor) = team_parent.team
)

select * from tree

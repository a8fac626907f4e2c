-- The row of budget_status that covers all the others, if there is one. The report's days must be in one month.
with outlooks as (
    select budget_status.*
    from budget_status
    cross join report_period
    where month = month_of(first_day)
)

select * from outlooks
where
    team in (
        select team_tree.ancestor
        from team_tree
        semi join outlooks as below using (team)
        group by team_tree.ancestor
        having count(distinct team_tree.team) = (select count(*) from outlooks as every)
    )

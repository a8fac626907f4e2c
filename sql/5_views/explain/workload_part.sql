-- The explained workload's cost in three ways, each in cents that add up. One row per month and team, node, or day.
with parts as (
    select
        case when grouping(team) = 0 then 'months' when grouping(node) = 0 then 'nodes' else 'days' end as part,
        strftime(explained_holding.month, '%Y-%m') as month,
        team,
        node,
        node_class,
        cluster,
        day,
        sum(explained_holding.cost) as cost,
        sum(explained_holding.actual_cost) as actual_cost,
        count(distinct day) as days,
        sum(if(resource = 'gpu', hours, 0)) as gpu_hours
    from explained_holding
    group by grouping sets ((explained_holding.month, team), (node, node_class, cluster), (day))
)

select
    parts.*,
    whole_cents(cost, stated_amount, unit, part, (month, team, node, node_class, cluster, day)) as amount
from parts
cross join explained_subject
cross join money_unit

-- The credit that keeps a model's GPUs from being charged twice: each day's token charges go back to the owners of
-- its pods, by their part of the month's serving cost. One row per day, model, team and namespace.
-- Skipped without token_charge.
with owners as (
    select
        model,
        team,
        cluster,
        namespace,
        sum(cost) as cost,
        sum(if(is_logged, cost, 0)) as logged_cost
    from serving_day
    group by all
),

-- The cost of days without logs is not passed on, so it earns no credit, unless there is no other.
weighed as (
    select
        *,
        case
            when sum(logged_cost) over of_model > 0 then logged_cost
            when sum(cost) over of_model > 0 then cost
            else 1
        end as weight
    from owners
    window of_model as (partition by model)
),

running as (
    select
        *,
        sum(weight) over (partition by model order by weight, team, cluster, namespace) as weight_so_far,
        sum(weight) over (partition by model) as total_weight
    from weighed
    where weight > 0
),

sold as (
    select
        day,
        host_model as model,
        sum(cost) as cost
    from token_charge
    group by all
)

select
    sold.day,
    sold.model,
    running.team,
    running.cluster,
    running.namespace,
    -portion(sold.cost, running.weight, running.weight_so_far, running.total_weight) as cost
from sold
inner join running on sold.model = running.model

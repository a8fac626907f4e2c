-- One row is a credit that keeps a model's GPUs from being charged twice, by day, model, team and namespace. Each day's
-- token charges go back to the owners of its pods, by their part of the month's serving cost.
-- Skipped without token_charge.
with owners as (
    select
        model,
        team,
        cluster,
        namespace,
        sum(passed_cost) as weight
    from serving_part
    group by all
),

running as (
    select
        *,
        sum(weight) over (partition by model order by weight, team, cluster, namespace) as weight_so_far,
        sum(weight) over (partition by model) as total_weight
    from owners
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
    coalesce(team_rename.day_name, running.team) as team,
    running.cluster,
    running.namespace,
    -sum(portion(sold.cost, running.weight, running.weight_so_far, running.total_weight)) as cost
from sold
inner join running on sold.model = running.model
left join team_rename on sold.day = team_rename.day and running.team = team_rename.team
group by all

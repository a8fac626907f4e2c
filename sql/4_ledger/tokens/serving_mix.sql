-- Where a model's serving cost arose, as shares of the model's and of each owner's.
-- One row per model, owner, cluster and resource.
with mix as (
    select
        model,
        team,
        cluster,
        resource,
        sum(cost) as cost
    from serving_day
    where is_passed_on
    group by all
)

select
    model,
    team,
    cluster,
    resource,
    coalesce(cost / nullif(sum(cost) over of_model, 0), 1 / count(*) over of_model) as of_all,
    coalesce(cost / nullif(sum(cost) over of_owner, 0), 1 / count(*) over of_owner) as of_own
from mix
window of_model as (partition by model), of_owner as (partition by model, team, cluster)

-- One row says what a model's pods held, by day, owning team, namespace and resource.
with served as (
    select
        day,
        model,
        team,
        cluster,
        namespace,
        resource,
        sum(cost) as cost,
        sum(priced(unused_hours, unit_price)) as unused_cost,
        sum(priced(unmeasured_hours, unit_price)) as unmeasured_cost
    from holding
    where model is not null
    group by all
)

select
    served.*,
    unlogged_day.model is null as is_logged,
    coalesce(unlogged_day.is_held_aside, false) as is_held_aside
from served
left join unlogged_day using (day, model)

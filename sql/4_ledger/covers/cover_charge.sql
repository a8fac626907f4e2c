-- Divides each cover's difference as its estimates were borne: by the callers, or by all who bore the nodes' cost.
-- One row per cover, day, model or class, team and namespace booked to. Skipped without day_cover.
with weights as (
    select
        * exclude (cost),
        cover_estimate.cost as weight
    from cover_estimate
    where model is not null and cost > 0 and not is_awaited
    union all by name
    select
        cover_day.bill,
        cover_day.cover,
        cover_day.target,
        cover_day.day,
        borne_cost.origin,
        borne_cost.team,
        borne_cost.cost as weight
    from cover_day
    inner join borne_cost
        on cover_day.day = borne_cost.day and cover_day.part = borne_cost.part and cover_day.target = borne_cost.origin
    where not cover_day.is_awaited
),

divided as (
    select
        cover_balance.bill,
        cover_balance.cover,
        cover_balance.part,
        cover_balance.provider,
        cover_balance.issuer,
        weights.model,
        weights.cluster,
        weights.namespace,
        coalesce(weights.day, cover_balance.last_day) as day,
        coalesce(weights.origin, cover_balance.origin) as origin,
        coalesce(weights.team, '__unowned__') as team,
        cover_balance.bill || ': ' || coalesce(weights.target, cover_balance.cover) as description,
        if(weights.team is null, 'unowned', 'as_estimated') as rule,
        coalesce(
            portion(
                cover_balance.difference,
                weights.weight,
                sum(weights.weight) over (
                    one_cover order by weights.day, weights.target, weights.team, weights.cluster, weights.namespace
                ),
                sum(weights.weight) over one_cover
            ),
            cover_balance.difference
        ) as cost
    from cover_balance
    left join weights
        on cover_balance.bill = weights.bill and cover_balance.cover = weights.cover and not cover_balance.is_unowned
    window one_cover as (partition by cover_balance.bill, cover_balance.cover)
)

select
    *,
    if(part = 'rented', 'RentalTrueUp', 'TokenTrueUp') as kind
from divided
where cost <> 0

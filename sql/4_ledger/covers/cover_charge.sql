-- One row is a part of a cover's difference between bill and estimate, by day, model or class, team and namespace
-- booked to. The difference is divided as the estimates were borne: by the callers, or by all who bore the nodes' cost.
-- Skipped without month_cover.
with compared as (
    select cover_estimate.*
    from cover_estimate
    inner join cover_day using (bill, cover, day)
    where cover_day.is_compared
),

weights as (
    select
        bill,
        cover,
        target,
        greatest(day, run_month.month) as day,
        vendor as origin,
        target as model,
        team,
        cluster,
        namespace,
        sum(cost) as weight
    from compared
    cross join run_month
    where part = 'external' and cost > 0
    group by all
    union all by name
    select
        compared.bill,
        compared.cover,
        compared.target,
        compared.day,
        borne_cost.origin,
        borne_cost.team,
        borne_cost.cost as weight
    from compared
    inner join borne_cost
        on compared.day = borne_cost.day and compared.part = borne_cost.part and compared.target = borne_cost.origin
),

divided as (
    select
        cover_balance.bill,
        cover_balance.cover,
        weights.model,
        weights.cluster,
        weights.namespace,
        coalesce(weights.day, cover_balance.last_day) as day,
        coalesce(weights.origin, cover_balance.origin) as origin,
        coalesce(weights.team, '__unowned__') as team,
        coalesce(weights.target, cover_balance.cover) as target,
        if(weights.team is null, 'unowned', 'as_estimated') as rule,
        coalesce(
            portion(
                cover_balance.difference - cover_balance.unobserved_cost,
                weights.weight,
                sum(weights.weight) over (
                    one_cover
                    order by
                        weights.day, weights.target, weights.origin, weights.team, weights.cluster, weights.namespace
                ),
                sum(weights.weight) over one_cover
            ),
            cover_balance.difference - cover_balance.unobserved_cost
        ) as cost
    from cover_balance
    left join weights
        on cover_balance.bill = weights.bill and cover_balance.cover = weights.cover and not cover_balance.is_unowned
    window one_cover as (partition by cover_balance.bill, cover_balance.cover)
    union all by name
    select
        bill,
        cover,
        blind_day as day,
        origin,
        '__unobserved__' as team,
        cover as target,
        'unobserved' as rule,
        unobserved_cost as cost
    from cover_balance
)

select
    divided.* exclude (target),
    cover_balance.part,
    cover_balance.provider,
    cover_balance.issuer,
    bill || ': ' || divided.target as description,
    if(cover_balance.part = 'rented', 'RentalTrueUp', 'TokenTrueUp') as kind
from divided
inner join cover_balance using (bill, cover)
where divided.cost <> 0

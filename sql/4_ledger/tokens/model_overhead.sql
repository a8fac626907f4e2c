-- One row gives a model's part of the idle and shared cost of the clusters in which it has pods, whatever the policy.
-- Each cluster's is divided by the direct cost and the reservations there.
with amounts as (
    select
        cluster,
        if(pool is null, cost, 0) as direct_cost,
        if(pool is null, 0, cost) as overhead_cost
    from holding
    union all by name
    select
        cluster,
        cost as direct_cost
    from reservation_charge
    union all by name
    select
        cluster,
        cost as overhead_cost
    from uncovered_idle
),

clusters as (
    select
        cluster,
        sum(overhead_cost) / nullif(sum(direct_cost), 0) as ratio
    from amounts
    group by cluster
)

select
    serving_day.model,
    exact_sum(serving_day.cost * clusters.ratio) as cost
from serving_day
inner join clusters on serving_day.cluster = clusters.cluster
group by serving_day.model

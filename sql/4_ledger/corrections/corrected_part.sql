-- One row has the same differences as `corrections`, by where the cost comes from: closed month, part, origin and month
-- that an adjustment is for.
with amounts as (
    select
        cost_month,
        part,
        origin,
        for_month,
        cost
    from revised_recovered_cost
    union all
    select
        cost_month,
        part,
        origin,
        for_month,
        -cost as cost
    from closed_recovered_cost
)

select
    amounts.cost_month,
    amounts.part,
    amounts.origin,
    amounts.for_month,
    sum(amounts.cost) as cost
from amounts
semi join revised_month on amounts.cost_month = revised_month.month
group by all
having not is_dust(sum(amounts.cost))

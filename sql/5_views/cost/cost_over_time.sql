-- keyed_cost by key_0, which is a day, a week or a month, and by the seven largest values of key_1.
-- One row per step and value. `name` is null for all the other values together, if there are several.
with summed as (
    select
        key_0 as step,
        key_1,
        sum(keyed_cost.cost) as cost,
        sum(sum(keyed_cost.cost)) over (partition by key_1) as whole
    from keyed_cost
    group by key_0, key_1
),

ranked as (
    select
        *,
        least(dense_rank() over (order by whole desc, key_1 asc), 8) as place,
        count(distinct key_1) over () as names
    from summed
)

select
    step,
    place,
    if(place < 8 or names = 8, key_1, null) as name,
    sum(ranked.cost) as cost
from ranked
group by all

-- keyed_cost by key_0, which is a day, a week or a month, and by the seven largest values of key_1.
-- One row per step and value. `name` is null for all the other values together, if there are several.
with summed as materialized (
    select
        key_0 as step,
        key_1,
        sum(keyed_cost.cost) as cost
    from keyed_cost
    group by key_0, key_1
),

largest as (
    select
        key_1,
        row_number() over (order by sum(cost) desc, key_1 asc) as place
    from summed
    group by key_1
    qualify place < 8 or count(*) over () = 8
)

select
    summed.step,
    coalesce(largest.place, 8) as place,
    largest.key_1 as name,
    sum(summed.cost) as cost
from summed
left join largest on summed.key_1 = largest.key_1
group by all

-- The values of each dimension. Beyond its max_values, the cheapest are not kept. One row per day, dimension and value.
with summed as (
    select
        used_values.day,
        dimension_entry.*,
        used_values.dimension_values[dimension_entry.position] as value,
        sum(used_values.cost) as cost
    from used_values
    cross join dimension_entry
    group by all
)

select
    *,
    row_number() over (partition by day, position order by cost desc, value asc) <= max_values as is_kept
from summed
where value <> '__none__'

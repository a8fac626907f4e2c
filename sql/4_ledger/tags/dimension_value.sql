-- One row is a value of a dimension on a day. Beyond the dimension's max_values, the cheapest are not kept.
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

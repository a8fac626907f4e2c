-- One row gives a day's combination of dimension values as it is published. tag_key is 0 where all are __none__.
-- Skipped without dimension_entry.
with each_value as (
    select
        day,
        values_key,
        generate_subscripts(dimension_values, 1) as position,
        unnest(dimension_values) as value
    from used_values
),

capped as (
    select
        day,
        each_value.values_key,
        list(position) as positions
    from each_value
    inner join dimension_value using (day, position, value)
    where not dimension_value.is_kept
    group by all
)

select
    day,
    values_key,
    list_transform(
        generate_series(1, len(used_values.dimension_values)),
        lambda place: if(list_contains(capped.positions, place), '__other__', used_values.dimension_values[place])
    ) as tag_values,
    if(list_distinct(tag_values) = ['__none__'], 0, hash(tag_values)) as tag_key
from used_values
left join capped using (day, values_key)

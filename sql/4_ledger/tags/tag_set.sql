-- One row gives the tags that a tag_key stands for.
with names as (
    select coalesce(list(dimension order by position), []) as dimensions from dimension_entry
),

sets as (
    select
        tag_key,
        any_value(kept_values.tag_values) as tag_values
    from kept_values
    where tag_key <> 0
    group by tag_key
    union all
    select
        0 as tag_key,
        list_transform(dimensions, lambda name: '__none__') as tag_values
    from names
)

select
    sets.tag_key,
    map(names.dimensions, sets.tag_values) as tags
from sets
cross join names

-- Streamed: One row is a row of own_use, with the key of its published tags.
select
    own_use.* exclude (dimension_values, values_key),
    coalesce(kept_values.tag_key, 0) as tag_key
from own_use
left join kept_values using (day, values_key)

-- Streamed: own_use under the tags that are published.
select
    own_use.* exclude (dimension_values, values_key),
    coalesce(kept_values.tag_key, 0) as tag_key
from own_use
left join kept_values using (day, values_key)

-- The day's stored rows, numbered, with their tags as a map. One row per stored row.
select
    row_number() over () as entry_id,
    * replace (cast(cast(tags as json) as map (varchar, varchar)) as tags)
from stored_bill

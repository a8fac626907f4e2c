-- One row is a bill's stored row of the day, numbered, with its tags as a map.
select
    row_number() over () as entry_id,
    * replace (cast(cast(tags as json) as map (varchar, varchar)) as tags)
from stored_bill

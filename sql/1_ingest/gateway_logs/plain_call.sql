-- Streamed: One row is a record of a log that has one call per record. A record that is not JSON becomes null.
select
    file,
    line,
    case when json_valid(record) then record end as record
from log_record
where not is_blank(record)

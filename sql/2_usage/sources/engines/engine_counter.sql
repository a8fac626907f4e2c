-- One row says what a counter or a gauge of an engine measures.
select distinct
    counter_id,
    server_id,
    kind,
    bucket_seconds
from engine_series

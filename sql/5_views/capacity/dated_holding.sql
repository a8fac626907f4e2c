-- Streamed: workload_holding, with a day that outlives being summed over a stretch.
select
    *,
    day as last_day
from workload_holding

-- The hours in which OpenCost returned any container. One row per cluster and such hour.
select distinct
    cluster,
    hour_ms
from container
where is_pod and node is not null

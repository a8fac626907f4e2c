-- Sources that saw no hour of a cluster with nodes in service. Any row fails the day, unless gaps are allowed.
select
    cluster,
    source
from holding_source
semi join node_capacity using (cluster)
anti join source_hour using (cluster, source)
where holding_source.is_read

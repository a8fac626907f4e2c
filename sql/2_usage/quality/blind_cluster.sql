-- Clusters with nodes in service and no good hour. Any row fails the day, unless gaps are allowed.
select cluster_source.cluster
from cluster_source
semi join node_capacity on cluster_source.cluster = node_capacity.cluster
anti join good_hour on cluster_source.cluster = good_hour.cluster
where cluster_source.is_read

-- Every name that a statement or the portal gives to workloads: their own, and those of jobs, as in finetune-*.
select
    cluster,
    namespace,
    workload as name
from workload_cost
where workload is not null
union
select
    unnest(clusters) as cluster,
    namespace,
    job as name
from workload_run

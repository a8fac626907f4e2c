-- Where a cluster's holdings come from. One row per cluster and source; Slurm in pods has two.
with sources as (
    select
        cluster,
        is_read,
        unnest([pod_source, if(has_slurm, 'slurm', null)]) as source
    from cluster_source
)

select
    *,
    case source when 'opencost' then 'OpenCost' when 'slurm' then 'Slurm' else 'kube-state-metrics' end as title
from sources
where source is not null

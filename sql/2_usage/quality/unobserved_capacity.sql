-- Capacity whose holder no source saw, with the finding that says why. One row per node, resource and such hour.
with sources as (
    select
        cluster,
        string_agg(title, ' and ' order by title) as title
    from holding_source
    group by cluster
),

gaps as (
    select
        if(cluster_source.is_read, resource_hour.gap, 'cluster_not_read') as code,
        if(ends_with(resource_hour.gap, '_gap'), cluster, cluster || '/' || resource_hour.node) as subject,
        cluster,
        resource_hour.node,
        sources.title,
        resource_hour.resource,
        resource_hour.unobserved_hours as hours,
        count(distinct resource_hour.hour_ms) over (partition by code, subject) as gap_hours
    from resource_hour
    inner join cluster_source using (cluster)
    inner join sources using (cluster)
    where resource_hour.gap is not null
)

select
    * exclude (gap_hours, title),
    case code
        when 'cluster_not_read' then 'The cluster has nodes in service outside its from and until.'
        when 'opencost_gap' then format('OpenCost saw no container in all or part of {} of 24 hours.', gap_hours)
        when 'prometheus_gap'
            then format('kube-state-metrics reported no node in all or part of {} of 24 hours.', gap_hours)
        when 'slurm_gap' then format('No answer of sacct covers all or part of {} of 24 hours.', gap_hours)
        when 'node_unobserved'
            then format(
                '{} missed the node in all or part of {} of 24 hours while its GPUs were held.', title, gap_hours
            )
        else format('Prometheus could not say who held its shared GPUs in {} of 24 hours.', gap_hours)
    end as message
from gaps

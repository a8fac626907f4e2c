-- Capacity whose holder no source saw, with the finding that says why. One row per node, resource and such hour.
with gaps as (
    select
        if(cluster_source.is_read, resource_hour.gap, 'cluster_not_read') as code,
        if(resource_hour.gap = 'opencost_gap', cluster, cluster || '/' || resource_hour.node) as subject,
        cluster,
        resource_hour.node,
        resource_hour.resource,
        resource_hour.unobserved_hours as hours,
        count(distinct resource_hour.hour_ms) over (partition by code, subject) as gap_hours
    from resource_hour
    inner join cluster_source using (cluster)
    where resource_hour.gap is not null
)

select
    * exclude (gap_hours),
    case code
        when 'cluster_not_read' then 'The cluster has nodes in service outside its from and until.'
        when 'opencost_gap' then format('OpenCost saw no container in all or part of {} of 24 hours.', gap_hours)
        when
            'node_unobserved'
            then
                format('OpenCost missed the node in all or part of {} of 24 hours while its GPUs were held.', gap_hours)
        else format('Prometheus could not say who held its shared GPUs in {} of 24 hours.', gap_hours)
    end as message
from gaps

-- Gaps and repairs in what OpenCost reported.
with gaps as (
    select
        if(cluster_source.is_read, resource_hour.gap, 'cluster_not_read') as code,
        if(resource_hour.gap = 'opencost_gap', cluster, cluster || '/' || node) as subject,
        count(distinct resource_hour.hour_ms) as hours,
        exact_sum((resource_hour.capacity - resource_hour.held_hours) * cast(node_price.unit_price as double)) as amount
    from resource_hour
    inner join node_price using (cluster, node, resource)
    inner join cluster_source using (cluster)
    where resource_hour.gap is not null
    group by all
),

-- OpenCost rounds to 5 places, so a full node can look a hair over.
excess as (
    select
        cluster,
        node,
        resource,
        count(*) as hours,
        exact_sum(claimed_hours - capacity) as excess_hours
    from resource_hour
    where claimed_hours > capacity * 1.0001
    group by all
)

select
    code,
    subject,
    case code
        when 'cluster_not_read' then 'The cluster has nodes in service outside its from and until.'
        when 'opencost_gap' then format('OpenCost returned no container in {} of 24 hours.', hours)
        when
            'node_unobserved'
            then format('OpenCost missed the node in {} of 24 hours while its GPUs were in use.', hours)
        else format('Prometheus could not say who held its shared GPUs in {} of 24 hours.', hours)
    end || ' That capacity is booked to __unobserved__.' as message,
    amount
from gaps
union all
select
    'over_committed' as code,
    concat_ws('/', cluster, node, resource) as subject,
    printf(
        'Containers claimed %.2f %s more than the node has, in %d of 24 hours. All were scaled down to fit.',
        excess.excess_hours, node_price.unit, excess.hours
    ) as message,
    excess.excess_hours * node_price.unit_price as amount
from excess
inner join node_price using (cluster, node, resource)
union all
select
    code,
    subject,
    message,
    lost_share * (
        select exact_sum(holding.cost) from holding
        where holding.cluster = allocation_doubt.subject
    ) as amount
from allocation_doubt
union all
select
    'unowned_pods' as code,
    cluster || '/' || namespace as subject,
    'No rule or label gives these pods a team.' as message,
    exact_sum(cost) as amount
from holding
where named_team = '__unowned__' and pool is null
group by cluster, namespace

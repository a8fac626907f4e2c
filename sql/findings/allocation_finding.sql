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
),

unpriced as (
    select
        claim.cluster,
        claim.node,
        claim.resource,
        exact_sum(claim.hours) as hours
    from claim
    semi join node_resource using (cluster, node)
    anti join node_price using (cluster, node, resource)
    group by all
),

-- Builds before April 2025 lose five minutes of every hour on Prometheus 3.
short_hours as (
    select
        cluster,
        hour_ms,
        max(running_hours) as longest
    from container
    where is_pod
    group by all
    having longest between 0.9 and 0.93 and count(*) filter (where running_hours >= 0.9) >= count(*) / 2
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
    'resource_not_priced' as code,
    concat_ws('/', cluster, node, resource) as subject,
    printf('Containers held %.2f hours of %s, which the class of this node lacks.', hours, resource) as message,
    null as amount
from unpriced
union all
select
    'container_without_node' as code,
    cluster || '/' || namespace as subject,
    format('{} container-hours name no node, so they have no price.', count(*)) as message,
    null as amount
from container
where is_pod and node is null and cpu_hours + ram_hours + gpu_hours > 0
group by cluster, namespace
union all
select
    'short_hours' as code,
    short_hours.cluster as subject,
    format('No container ran longer than 55 minutes in {} of 24 hours. The rest is counted as idle.', count(*))
        as message,
    (
        select exact_sum(holding.cost) from holding
        where holding.cluster = short_hours.cluster
    )
    * exact_sum(1 / short_hours.longest - 1) / 24 as amount
from short_hours
group by short_hours.cluster
having count(*) >= 3
union all
select
    'unowned_pods' as code,
    cluster || '/' || namespace as subject,
    'No rule or label gives these pods a team.' as message,
    exact_sum(cost) as amount
from holding
where named_team = '__unowned__' and pool is null
group by cluster, namespace

-- One row is a finding on a gap or a repair in the holdings, with what it costs.
-- Sources round their quantities, so a full node can look a hair over.
with excess as (
    select
        cluster,
        node,
        resource,
        count(*) as hours,
        exact_sum(requested_hours - capacity_hours) as excess_hours
    from resource_hour
    where requested_hours > capacity_hours * 1.0001
    group by all
),

on_team_nodes as (
    select distinct
        cluster,
        namespace,
        true as is_on_team_node
    from pod_owner
    where named_team = '__unowned__' and node_team is not null
)

select
    unobserved_capacity.code,
    unobserved_capacity.subject,
    unobserved_capacity.message || ' That capacity is booked to __unobserved__.' as message,
    exact_sum(unobserved_capacity.hours * cast(node_price.unit_price as double)) as amount
from unobserved_capacity
inner join node_price using (cluster, node, resource)
group by all
union all
select
    uncertain_holding.code,
    cluster as subject,
    uncertain_holding.message,
    exact_sum(uncertain_holding.hours * cast(node_price.unit_price as double)) as amount
from uncertain_holding
inner join node_price using (cluster, node, resource)
group by all
union all
select
    'over_committed' as code,
    concat_ws('/', cluster, node, resource) as subject,
    printf(
        '%s claimed %.2f %s more than the node has, in %d of 24 hours. All were scaled down to fit.',
        case when not has_jobs then 'Containers' when has_pods then 'Containers and jobs' else 'Jobs' end,
        excess.excess_hours, node_price.unit, excess.hours
    ) as message,
    excess.excess_hours * node_price.unit_price as amount
from excess
inner join node_price using (cluster, node, resource)
left join cluster_scheduler using (cluster)
union all
select
    code,
    subject,
    message,
    lost_share * (
        select exact_sum(holding.cost) from holding
        where holding.cluster = holding_problem.subject
    ) as amount
from holding_problem
union all
select
    'unowned_pods' as code,
    cluster || '/' || namespace as subject,
    case
        when bool_and(resource = 'storage')
            then 'Only volumes are here, and no label gives them a team. Add a rule.'
        when bool_and(is_batch_job(has_pods, has_jobs, workload)) then 'No rule or account gives these jobs a team.'
        when bool_or(is_on_team_node)
            then 'Only their nodes'' label gives these pods a team, and that does not count. Label the namespace.'
        else 'No rule or label gives these pods a team.'
    end as message,
    exact_sum(cost) as amount
from holding
left join cluster_scheduler using (cluster)
left join on_team_nodes using (cluster, namespace)
where named_team = '__unowned__' and pool is null
group by cluster, namespace
union all
select
    'names_masked' as code,
    cluster || '/' || namespace as subject,
    'The name of a team, a workload or a dimension looked like an e-mail address or a key, and is masked.' as message,
    exact_sum(cost) as amount
from holding
where is_masked(concat_ws(' ', named_team, namespace, workload, array_to_string(dimension_values, ' ')))
group by cluster, namespace

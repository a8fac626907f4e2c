-- One row says what a pod identity held and used of a resource on a node, by run and fitted to the node.
select
    container_holding.cluster,
    resource_hour.node,
    container_holding.resource,
    container_holding.pod_key,
    container_holding.run_key,
    sum(exact(container_holding.hours * resource_hour.scale)) as held,
    sum(exact(container_holding.measured_hours * resource_hour.scale)) as measured,
    sum(exact(container_holding.used_hours * resource_hour.scale)) as used,
    sum(exact(container_holding.energy_kwh)) as energy_kwh,
    bool_or(container_holding.is_estimated) as is_estimated,
    open_division.pod_key is not null as is_division_open
from container_holding
inner join resource_hour using (cluster, resource, hour_ms)
left join open_division using (pod_key, resource)
where container_holding.node = resource_hour.reported_node
group by all

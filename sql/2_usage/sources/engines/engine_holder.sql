-- One row says which pod or job an engine's server ran in during an hour. Its series name it, or else they name a node
-- that had one job. `begun_ms` is set if it is sure to have started that day.
with servers as (
    select
        server_id,
        cluster,
        namespace,
        pod,
        job_id,
        min(host) as host
    from engine_series
    group by all
),

on_nodes as (
    select
        servers.server_id,
        node_alias.cluster,
        min(node_alias.node) as node
    from servers
    inner join node_alias
        on servers.cluster = node_alias.cluster and node_alias.alias in (servers.host, split_part(servers.host, '.', 1))
    where servers.pod is null and servers.job_id is null
    group by all
),

named as (
    select
        servers.server_id,
        container.*
    from servers
    inner join container on servers.cluster = container.cluster and servers.pod = container.pod
    where not container.is_job and coalesce(servers.namespace = container.namespace, true)
    union all
    select
        servers.server_id,
        container.*
    from servers
    inner join container on servers.cluster = container.cluster and servers.job_id = container.job_id
    union all
    select
        on_nodes.server_id,
        container.*
    from on_nodes
    inner join container using (cluster, node)
    where container.is_job
),

-- A pod that appears together with its whole cluster may only have been out of sight before.
first_seen as (
    select
        cluster,
        min(started_ms) as seen_ms
    from container
    group by cluster
)

select
    server_id,
    hour_ms,
    cluster,
    min(namespace) as namespace,
    min(pod) as pod,
    case
        when bool_or(is_job) then null
        when min(min(started_ms)) over of_server > min(seen_ms) + 600000 then min(min(started_ms)) over of_server
    end as begun_ms
from named
inner join first_seen using (cluster)
group by server_id, hour_ms, cluster
having count(distinct replica_name(named)) = 1
window of_server as (partition by server_id)

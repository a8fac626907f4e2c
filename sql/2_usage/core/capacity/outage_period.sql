-- One row is an unbroken period in which a node, or some of its cards, was out of service for one cause.
-- Skipped without node_outage.
with marked as (
    select
        *,
        from_ms > coalesce(max(to_ms) over (
            partition by cluster, node, cause order by from_ms, to_ms rows between unbounded preceding and 1 preceding
        ), 0) as is_start
    from node_outage
),

numbered as (
    select
        *,
        count_if(is_start) over (partition by cluster, node, cause order by from_ms, to_ms) as period_id
    from marked
)

select
    cluster,
    node,
    numbered.cause,
    min(numbered.from_ms) as from_ms,
    max(numbered.to_ms) as to_ms
from numbered
inner join node_size using (cluster, node)
where node_size.is_in_service and node_size.gpus > 0
group by cluster, node, numbered.cause, numbered.period_id

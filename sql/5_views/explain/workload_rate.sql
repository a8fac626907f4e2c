-- explained_rate for a workload, with how much of the hours was used. One row per class and resource.
with uses as (
    select
        node_class,
        resource,
        sum(columns('^(used|unused|unmeasured)_(hours|cost)$')),  -- noqa: AL03
        bool_or(explained_holding.is_estimated) as is_estimated
    from explained_holding
    group by node_class, resource
)

select
    explained_rate.* exclude (scope, subject),
    uses.* exclude (node_class, resource),
    rate_origin.amount
from explained_rate
inner join uses using (node_class, resource)
inner join rate_origin using (node_class, resource)

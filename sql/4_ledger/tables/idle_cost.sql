-- Streamed: One row gives idle cost before any spreading, by day, node, resource, kind, team and namespace. It is
-- unallocated, or held and unused.
select
    day,
    cluster,
    node,
    resource,
    'unallocated' as kind,
    team,
    namespace,
    unit,
    quantity as hours,
    cost,
    is_estimated
from charge
where capacity = 'idle'
union all
select
    day,
    cluster,
    node,
    resource,
    'reserved_unused' as kind,
    team,
    namespace,
    unit,
    sum(unused_hours) as hours,
    sum(priced(unused_hours, unit_price)) as cost,
    bool_or(is_estimated) as is_estimated
from holding
where unused_hours > 0
group by all

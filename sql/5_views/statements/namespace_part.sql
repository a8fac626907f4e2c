-- Each team's own part of each namespace, the dearest first. A last row without a namespace has the rest of its total.
with parts as (
    select
        team,
        if(namespace_total.namespace = '__none__', null, namespace_total.cluster) as cluster,
        nullif(namespace_total.namespace, '__none__') as namespace,
        sum(namespace_total.amount) as amount
    from namespace_total
    group by all
)

select
    'team' as scope,
    team as subject,
    row_number() over (partition by team order by namespace is null, -abs(amount), cluster, namespace) as place,
    cluster,
    namespace,
    amount
from parts
where namespace is not null or amount <> 0

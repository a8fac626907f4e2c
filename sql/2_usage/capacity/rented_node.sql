-- The nodes that are rented this day, each with its first matching rule. One row per node. Skipped without rented_rule.
-- Labels of any hour count for the whole day. A row of the register that is in service comes before every rule.
with registered as (
    select * from registered_size
    where is_in_service
),

matched as (
    select
        cluster,
        node,
        min(rule) as rule
    from rented_match
    anti join registered using (cluster, node)
    where is_match
    group by cluster, node
)

select
    -- The register's ids count up from 0.
    cast(-row_number() over (order by cluster, matched.node) as integer) as node_id,
    matched.node,
    rented_rule.* exclude (node_globs, label_globs)
from matched
inner join rented_rule using (cluster, rule)

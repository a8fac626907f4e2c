-- One row gives a team's full cost by day, kind, workload, class, model and tags.
with summed as (
    select
        day,
        tagged_entry.team,
        tagged_entry.kind,
        cluster,
        tagged_entry.namespace,
        tagged_entry.workload,
        coalesce(node_price.node_class, tagged_entry.reserved_class) as node_class,
        tagged_entry.model,
        tagged_entry.tag_key,
        sum(tagged_entry.cost) as cost
    from tagged_entry
    left join node_price using (day, cluster, node, resource)
    group by all
)

select
    summed.* exclude (tag_key),
    tag_set.tags
from summed
inner join tag_set using (tag_key)

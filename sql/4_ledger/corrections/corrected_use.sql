-- One row is a difference in a closed month's ledger, by original day, team, namespace and item. It is the ledger as it
-- would be now, less the frozen one and what earlier corrections have described. Only the days and teams that have a
-- correction are here.
-- Skipped without corrections.
with entries as (
    select
        revised_ledger.*,
        revised_node_price.node_class,
        1 as sign
    from revised_ledger
    left join revised_node_price using (day, cluster, node, resource)
    union all by name
    select
        closed_ledger.*,
        closed_node_price.node_class,
        -1 as sign
    from closed_ledger
    left join closed_node_price using (day, cluster, node, resource)
    where closed_ledger.original_day is null
),

amounts as (
    select
        entries.day as original_day,
        entries.team,
        if(entries.namespace = '__none__', '__none__', entries.cluster) as cluster,
        entries.namespace,
        kind,
        entries.model,
        entries.pool,
        coalesce(entries.node_class, entries.reserved_class) as node_class,
        entries.description,
        -- A request has tokens of every kind, so they are taken together.
        if(charge_kind.hosting is null and entries.unit is not null, entries.resource, null) as resource,
        entries.unit,
        entries.sign * entries.quantity as quantity,
        entries.sign * entries.cost as amount
    from entries
    inner join charge_kind using (kind)
    union all by name
    select
        * exclude (month, requests, currency, quantity, amount),
        -quantity as quantity,
        -amount as amount
    from closed_correction_details
)

select
    * exclude (quantity, amount),
    sum(amounts.quantity) as quantity,
    sum(amounts.amount) as amount
from amounts
semi join corrections using (original_day, team)
group by all
having sum(amounts.quantity) <> 0 or not is_dust(sum(amounts.amount))

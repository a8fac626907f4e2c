-- One row sums the ledger by day, cluster, namespace and team. It has each cost column that the kinds of charge name.
-- Reads charge, charge_kind.
with amounts as (
    select
        day,
        if(namespace = '__none__', '__none__', charge.cluster) as cluster,
        namespace,
        team,
        unnest([cost_column, 'total_cost']) as cost_column,
        cost
    from charge
)

pivot amounts
on cost_column in (select unnest([charge_kind.cost_column, 'total_cost']) from charge_kind)
using coalesce(sum(cost), 0)

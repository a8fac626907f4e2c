-- One row is a closed month's row of tagged_cost, with the dimensions that were added since. No amount changes: each
-- frozen row is divided as the same charge is in the month worked out again. is_found is false if there is none.
with names as (
    select
        coalesce(list(dimension order by dimension) filter (where not is_added), []) as kept,
        coalesce(list(dimension order by dimension) filter (where is_added), []) as added
    from filled_dimension
),

-- A month that was closed before there were tags has only its ledger.
frozen as (
    select * exclude (unused_cost, unmeasured_cost) from closed_tagged_cost
    union all by name
    select
        day,
        closed_ledger.team,
        closed_ledger.kind,
        cluster,
        closed_ledger.namespace,
        closed_ledger.workload,
        closed_node_price.node_class,
        closed_ledger.model,
        map() as tags,
        sum(closed_ledger.cost) as cost
    from closed_ledger
    left join closed_node_price using (day, cluster, node, resource)
    where not exists (select 1 from closed_tagged_cost)
    group by all
),

-- A new release or a mended register may have given a workload another team or class. It keeps its labels.
sources as (
    select
        unnest(if(revised.workload is null, [charge_key(revised, names.kept)], [
            charge_key(revised, names.kept), workload_key(revised, names.kept)
        ])) as key,
        list_transform(names.added, lambda name: revised.tags[name]) as added_values,
        abs(revised.cost) as cost
    from revised_tagged_cost as revised
    cross join names
),

weights as (
    select
        key,
        added_values,
        sum(cost) as weight,
        sum(weight) over (partition by key order by weight, added_values) as weight_so_far,
        sum(weight) over (partition by key) as total_weight
    from sources
    group by key, added_values
),

keyed as (
    select
        frozen.*,
        if(
            charge_key(frozen, names.kept) in (select weights.key from weights),
            charge_key(frozen, names.kept),
            workload_key(frozen, names.kept)
        ) as key
    from frozen
    cross join names
),

divided as (
    select
        keyed.* exclude (key, tags, cost),
        map_concat(
            keyed.tags,
            map(names.added, coalesce(weights.added_values, list_transform(names.added, lambda name: '__none__')))
        ) as tags,
        weights.key is not null as is_found,
        if(is_found, portion(keyed.cost, weights.weight, weights.weight_so_far, weights.total_weight), keyed.cost)
            as cost
    from keyed
    cross join names
    left join weights on keyed.key = weights.key
)

select
    * exclude (is_found, cost),
    bool_and(divided.is_found) as is_found,
    sum(divided.cost) as cost,
    -- filled_use works these out for the new rows.
    null as unused_cost,
    null as unmeasured_cost
from divided
group by all

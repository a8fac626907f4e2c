-- One row is a charge for pods, requests or bills, with its dimension values. It is a row of holding,
-- waived_holding or charged_bill; or a caller's `tokens` of all kinds for one model; or a ledger row that nothing
-- tags. Skipped without dimension_entry.
with calls as (
    select
        charge.*,
        -- Tokens that bypassed the gateway have no request.
        (day, model, team, cluster, namespace, is_estimated) in (
            select (tagged.day, tagged.model, tagged.team, tagged.cluster, tagged.namespace, tagged.is_estimated)
            from tagged_use as tagged
        ) and rule <> 'bypassed the gateway' as is_tagged
    from charge
    where tags_follow = 'requests' and exists (select 1 from dimension_entry)
),

callers as (
    select
        day,
        kind,
        tags_follow,
        hosting,
        team,
        cluster,
        namespace,
        model,
        is_estimated,
        -- A unit other than tokens has one price, and so keeps its quantity.
        if(hosting = 'self_hosted' and not ends_with(resource, 'tokens'), resource, null) as metered_by,
        if(metered_by is null, null, calls.unit) as unit,
        if(metered_by is null, null, calls.unit_price) as unit_price,
        sum(cost) as whole_cost
    from calls
    where is_tagged
    group by all
),

metered as (
    select
        tagged_use.*,
        as_quantity(quantity_in(day_weight.unit, tagged_use)) as quantity
    from tagged_use
    inner join day_weight using (day, model)
),

weighed as (
    select
        metered.*,
        coalesce(metered.external_cost, exact(weight_of(metered, day_weight))) as weight
    from metered
    inner join day_weight using (day, model)
    where metered.quantity is distinct from 0
),

parts as (
    select
        holding.*,
        holding.hours as quantity,
        charge_kind.kind,
        charge_kind.tags_follow
    from holding
    inner join charge_kind on charge_kind.tags_follow = 'pods'
    where exists (select 1 from dimension_entry)
    union all by name
    select
        waived_holding.* exclude (node, cost),
        waived_holding.outcome as description,
        -waived_holding.cost as cost,
        false as is_estimated,
        charge_kind.kind,
        charge_kind.tags_follow
    from waived_holding
    inner join charge_kind on charge_kind.tags_follow = 'runs'
    where exists (select 1 from dimension_entry)
    union all by name
    select
        * exclude (requests),
        metered_by as resource,
        if(metered_by is null, input_tokens + output_tokens, null) as tokens,
        if(metered_by is null, weighed.requests, null) as requests,
        portion(whole_cost, weight, sum(weight) over (caller order by dimension_values), sum(weight) over caller)
            as cost
    from callers
    inner join weighed using (day, model, team, cluster, namespace, is_estimated)
    window caller as (partition by day, model, team, cluster, namespace, is_estimated)
    union all by name
    select * from calls
    where not is_tagged
    union all by name
    select
        charged_bill.*,
        '__none__' as cluster,
        '__none__' as namespace,
        charge_kind.tags_follow
    from charged_bill
    inner join charge_kind using (kind)
    where exists (select 1 from dimension_entry)
)

select
    day,
    kind,
    tags_follow,
    hosting,
    team,
    cluster,
    namespace,
    node,
    workload,
    resource,
    model,
    pool,
    bill,
    if(tags_follow = 'runs', description, null) as description,
    quantity,
    unit,
    unit_price,
    cost,
    is_estimated,
    tokens,
    requests,
    dimension_values,
    hash(dimension_values) as values_key
from parts

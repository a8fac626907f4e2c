-- The charges for pods and requests, divided by their values of the dimensions. Empty without dimensions.
-- One row per ledger row and values, which are null for requests that no dimension tags.
-- A part of external spend has its own `tokens` and `requests`, and is given its quantity and price in tagged_own_use.
with calls as (
    select * from charge
    where tags_follow = 'requests' and exists (select 1 from dimension_entry)
),

hosted as (
    select
        calls.* exclude (quantity, cost),
        tagged_use.dimension_values,
        coalesce(
            millions(case calls.resource
                when 'input_tokens' then tagged_use.input_tokens - tagged_use.cached_tokens
                when 'cached_tokens' then tagged_use.cached_tokens
                else tagged_use.output_tokens
            end),
            calls.quantity
        ) as share
    from calls
    left join tagged_use
        on
            calls.day = tagged_use.day and calls.model = tagged_use.model and calls.team = tagged_use.team
            and calls.cluster = tagged_use.cluster and calls.namespace = tagged_use.namespace
            -- Tokens that bypassed the gateway have no request.
            and not calls.is_estimated
    where calls.hosting = 'self_hosted'
),

external as (
    select
        calls.* exclude (cost),
        tagged_use.dimension_values,
        coalesce(
            portion(
                calls.cost, tagged_use.external_cost,
                sum(tagged_use.external_cost) over (entry order by tagged_use.dimension_values),
                sum(tagged_use.external_cost) over entry
            ),
            calls.cost
        ) as cost,
        tagged_use.input_tokens + tagged_use.output_tokens as tokens,
        tagged_use.requests
    from calls
    left join tagged_use using (day, model, team, cluster, namespace)
    where calls.hosting = 'external'
    window entry as (partition by day, model, team, cluster, namespace)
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
        *,
        share as quantity,
        priced(share, unit_price) as cost
    from hosted
    where share > 0
    union all by name
    select * from external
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

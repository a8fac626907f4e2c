-- Tokens by caller, with the cost of external ones. One row per day, gateway, model, team and namespace booked to.
with valued as (
    select
        counted_request.*,
        vendor_cost(counted_request, counted_request.has_spend, model_entry) as external_cost
    from counted_request
    left join model_entry on counted_request.model = model_entry.model
),

uses as (
    select
        gateway,
        model,
        team,
        cluster,
        namespace,
        coalesce(hosting = 'external' and external_cost is null, false) as lacks_price,
        min(rule) as rule,
        sum(requests) as requests,
        sum(input_tokens) as input_tokens,
        sum(cached_tokens) as cached_tokens,
        sum(output_tokens) as output_tokens,
        sum(as_money(external_cost)) as external_cost
    from valued
    group by all
    union all by name
    select
        *,
        '__unowned__' as team,
        '__none__' as cluster,
        '__none__' as namespace,
        false as lacks_price,
        'bypassed the gateway' as rule,
        0 as requests
    from bypass_tokens
)

select
    run_day.day,
    uses.gateway,
    uses.model,
    uses.team,
    uses.cluster,
    uses.namespace,
    uses.lacks_price,
    uses.rule,
    cast(uses.requests as bigint) as requests,
    cast(uses.input_tokens as bigint) as input_tokens,
    cast(uses.cached_tokens as bigint) as cached_tokens,
    cast(uses.output_tokens as bigint) as output_tokens,
    uses.external_cost
from uses
cross join run_day

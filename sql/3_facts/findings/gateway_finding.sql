-- One row is a finding on requests without a price or a team, or on spend that is charged to nobody.
with unmapped as (
    select
        gateway || '/' || coalesce(model_id, api_base_host, logged_model, '(no model)') as subject,
        min(logged_model) as logged_model,
        sum(requests) as requests,
        sum(input_tokens + output_tokens) as tokens,
        exact_sum(spend) as spend
    from counted_request
    where model = '__unmapped__'
    group by all
),

-- What a self-hosted model is said to cost is nobody's bill, and a cache hit or a copy reached no vendor.
uncharged as (
    select
        gateway,
        outcome,
        sum(requests) as requests,
        exact_sum(spend) as spend
    from matched_request
    where
        outcome in ('failed', 'health_check', 'not_a_model_call') and has_spend
        and hosting is distinct from 'self_hosted'
    group by all
),

-- A gateway may log no spend for a stream that broke. The model's other requests of the day show what it may have cost.
unpriced_streams as (
    select
        gateway,
        model,
        sum(if(outcome = 'failed', requests, 0)) as streams,
        sum(if(outcome = 'failed', input_tokens + output_tokens, 0)) as tokens,
        exact_sum(spend) / nullif(sum(if(has_spend, input_tokens + output_tokens, 0)), 0) as token_price
    from matched_request
    where hosting = 'external' and (outcome = 'counted' or (outcome = 'failed' and has_broken))
    group by gateway, model
),

in_policy as (
    select team from pool_entry
    union
    select idle_owner as team from run_day
),

unlisted as (
    select
        team_name(in_policy.team, team_naming.aliases) as named_team,
        null as cost
    from in_policy
    cross join team_naming
    where listed_team(named_team, team_naming.only_teams) <> named_team
    union all
    select
        named_team,
        exact(cost) as cost
    from holding
    where team <> named_team
    union all
    select
        named_team,
        null as cost
    from counted_request
    where team <> named_team
)

select
    'unowned_requests' as code,
    gateway as subject,
    format('{} requests have no team.', sum(requests)) as message
from counted_request
where named_team = '__unowned__'
group by gateway
union all by name
select
    'usage_missing' as code,
    gateway as subject,
    format('{} successful requests have no token counts, or only zeros.', sum(requests)) as message
from counted_request
where lacks_usage
group by gateway
union all by name
select
    'cached_tokens_unreported' as code,
    concat(counted_request.gateway, '/', model) as subject,
    format('None of {} requests says how much of its prompt was cached, so all input counts in full.', sum(requests))
        as message
from counted_request
inner join model_entry using (model)
where
    has_output and (
        model_entry.cached_weight <> model_entry.input_weight
        or (model_entry.vendor_cached_price <> model_entry.vendor_input_price and not has_spend)
    )
group by counted_request.gateway, model
having sum(requests_with_cached_count) = 0
union all by name
select
    'spend_not_charged' as code,
    gateway || '/' || outcome as subject,
    format(
        '{} {} have spend that a vendor may have billed. Nobody is charged for it.',
        requests,
        case outcome
            when 'failed' then 'failed requests'
            when 'health_check' then 'health checks'
            else 'reads of stored results'
        end
    ) as message,
    spend
from uncharged
union all by name
select
    'spend_not_charged' as code,
    concat_ws('/', gateway, 'failed', model) as subject,
    format('{} streams broke after {} tokens, and have no spend or price. Nobody is charged.', streams, tokens)
        as message,
    exact(tokens * token_price) as spend
from unpriced_streams
where streams > 0
union all by name
select
    'unmapped_model' as code,
    unmapped.subject,
    printf(
        '%s requests with %s tokens for %s match no model and have no cost. The gateway logged %.6f USD for them.',
        cast(unmapped.requests as varchar), cast(unmapped.tokens as varchar),
        coalesce(unmapped.logged_model, 'an unnamed model'), unmapped.spend
    ) as message,
    unmapped.spend
from unmapped
union all by name
select
    'external_spend_missing' as code,
    model as subject,
    format('The gateway logged no spend for {} tokens, so their cost is unknown.', sum(input_tokens + output_tokens))
        as message
from token_use
where lacks_price and input_tokens + output_tokens > 0
group by model
union all by name
select
    'unlisted_team' as code,
    named_team as subject,
    'The team is not in teams.directory, so its cost is booked to __unowned__.' as message,
    cast(sum(cost) as double) as amount
from unlisted
group by named_team

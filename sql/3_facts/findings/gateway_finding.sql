-- Gaps in the gateways' logs, and requests that cannot be priced or owned.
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
    'gateway_logs_missing' as code,
    gateway as subject,
    'The gateway has no log for the day. Its external spend is unknown.' as message
from gateway_source
where not is_present
union all by name
select
    'gateway_quiet' as code,
    gateway as subject,
    'The log covers the day and holds no counted request.' as message
from gateway_source
anti join counted_request using (gateway)
where is_present
union all by name
select
    'malformed_lines' as code,
    gateway as subject,
    format('{} records could not be read and were left out: {}.', malformed_lines, malformed_places) as message
from gateway_source
where malformed_lines > 0
union all by name
select
    'field_never_found' as code,
    gateway as subject,
    format('No request has the mapped field {}.', unfound_fields) as message
from gateway_source
where unfound_fields <> ''
union all by name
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
    format('{} successful requests have no token counts and were counted as 0 tokens.', sum(requests)) as message
from counted_request
where lacks_usage
group by gateway
union all by name
select
    'unmapped_model' as code,
    unmapped.subject,
    printf(
        '%s requests with %s tokens for %s match no model and have no cost. The gateway logged %.6f USD for them.',
        cast(unmapped.requests as varchar), cast(unmapped.tokens as varchar),
        coalesce(unmapped.logged_model, 'an unnamed model'), unmapped.spend
    ) as message,
    unmapped.spend * coalesce(run_day.usd_rate, 1) as amount,
    if(run_day.usd_rate is null, 'USD', null) as currency
from unmapped
cross join run_day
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

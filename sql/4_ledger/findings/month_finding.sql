-- One row is a finding, by day, code and subject, that only the whole month can show. Most are about cost that could
-- not pass to those it was meant for.
with known_team as (
    select team from team_entry
    union
    select team from holding
    union
    select team from token_use
    union
    select team from charged_bill
    union
    select team from service_use
),

timeouts as (
    select
        day,
        day_model.host_model,
        sum(timed_out_calls.requests) as calls
    from timed_out_calls
    inner join day_model using (day, model)
    group by all
)

select
    day,
    unlogged_day.code,
    model as subject,
    case
        when unlogged_day.code = 'serving_cost_unlogged'
            then 'A gateway''s log is missing, so its callers are not all known.'
        when unlogged_day.lacks_counts then 'None of its requests has token counts, or the quantity of its unit.'
        else printf('Its GPUs were %.0f %% busy, and no token was logged.', 100 * unlogged_day.busy_share)
    end || ' The serving cost of the day is held aside on __unobserved__.' as message,
    sum(serving_part.held_cost) as amount
from serving_part
inner join unlogged_day using (day, model)
where unlogged_day.is_held_aside
group by all
union all
select
    day,
    'model_without_tokens' as code,
    model as subject,
    format(
        'The model {} and {}. Its cost stays with its owners.',
        (select if(bool_or(cluster_scheduler.has_pods), 'held pods', 'ran jobs') from cluster_scheduler),
        if(serving_day.is_logged, 'has no tokens this month', 'neither a gateway nor its engine counted its tokens')
    ) as message,
    sum(serving_day.cost) as amount
from serving_day
inner join model_rate using (model)
left join unlogged_day using (day, model)
anti join engine_day using (day, model)
where if(serving_day.is_logged, model_rate.weighted_tokens = 0, unlogged_day.code is null)
group by all
union all
select
    day,
    'model_without_pods' as code,
    model as subject,
    format(
        '{} have no cost, because no {} served the model this month.',
        if(min(unit) = 'tokens', sum(input_tokens + output_tokens) || ' tokens', sum(requests) || ' requests'),
        (
            select concat_ws(' or ', if(bool_or(has_pods), 'pod', null), if(bool_or(has_jobs), 'job', null))
            from cluster_scheduler
        )
    ) as message,
    null as amount
from hosted_use
anti join model_rate on hosted_use.host_model = model_rate.model
group by day, hosted_use.model
union all
select
    day,
    'gateway_bypassed' as code,
    model as subject,
    format(
        'The engine served {} tokens that no gateway logged. They are charged to __unowned__.',
        sum(input_tokens + output_tokens)
    ) || timeouts_text(any_value(timeouts.calls)) as message,
    sum(
        priced(millions(input_tokens - cached_tokens), input_price) + priced(millions(cached_tokens), cached_price)
        + priced(millions(output_tokens), output_price)
    ) as amount
from hosted_use
inner join token_price using (day, model)
left join timeouts using (day, host_model)
where gateway is null and team = '__unowned__' and is_charged and input_price is not null
group by day, model
union all
select
    day,
    'quantity_missing' as code,
    model as subject,
    format('{} calls have no {}.', sum(unmetered_requests), min(unit)) as message,
    null as amount
from hosted_use
where unmetered_requests > 0
group by day, model
union all
select
    max(day) as day,
    'weight_not_measured' as code,
    model as subject,
    format('Its engines show no weight this month, so an output token is charged as {}.', max(output_weight))
        as message,
    null as amount
from hosted_use
where wants_measured_weight and weights <> 'measured' and output_tokens > 0
group by model
union all
select
    day,
    'gpus_without_counters' as code,
    model as subject,
    'Some of its GPUs are in pods that show no token counters, so its cost per token is an upper bound.' as message,
    null as amount
from engine_day
where has_silent_gpus
union all
select
    day,
    'token_price_capped' as code,
    model as subject,
    'The month has so few tokens that their price was capped. The rest is held aside on __unobserved__.' as message,
    as_money(exact_sum(hosted_use.weighted_tokens * token_price.uncharged_rate / 1e6)) as amount
from hosted_use
inner join token_price using (day, model)
where token_price.uncharged_rate > 0 and hosted_use.is_charged
group by day, model
union all
select
    spread_source.day,
    'cost_not_spread' as code,
    coalesce(
        spread_source.pool, concat_ws('/', 'idle', nullif(spread_source.cluster, '__none__'), spread_source.resource)
    ) as subject,
    'No team can take this cost, so it stays where it arose.' as message,
    sum(spread_source.cost) as amount
from spread_source
anti join spread_charge on spread_source.source_id = spread_charge.source_id
group by all
union all
select
    day,
    'adjustment_team_unknown' as code,
    named_team as subject,
    'The team is not in teams.directory, and has no other cost this month.' as message,
    sum(cost) as amount
from adjustment
anti join known_team on adjustment.named_team = known_team.team
where named_team <> '__unowned__'
group by all
union all
select
    day,
    'reservation_team_unknown' as code,
    team as subject,
    'The team is not in teams.directory, and has no other cost this month.' as message,
    sum(cost) as amount
from reservation_charge
anti join known_team using (team)
group by all

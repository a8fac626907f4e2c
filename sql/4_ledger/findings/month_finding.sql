-- What shows only over the month: cost that could not pass to those it was meant for.
-- One row per day, code and subject.
with unrequested as (
    select
        serving_day.day,
        serving_day.model
    from serving_day
    inner join model_rate on serving_day.model = model_rate.model
    anti join hosted_use on serving_day.day = hosted_use.day and serving_day.model = hosted_use.host_model
    where serving_day.is_logged and model_rate.weighted_tokens > 0
),

held_below as (
    select
        day,
        team_tree.ancestor as team,
        holding.node_class,
        holding.resource
    from holding
    inner join team_tree using (day, team)
    where team_tree.depth > 0
),

known_team as (
    select team from team_entry
    union
    select team from holding
    union
    select team from token_use
    union
    select team from charged_bill
)

select
    serving_day.day,
    if(serving_day.is_logged, 'model_without_tokens', 'serving_cost_unlogged') as code,
    serving_day.model as subject,
    if(
        serving_day.is_logged,
        format(
            'The model {} and has no tokens this month. Its cost stays with its owners.',
            (select if(bool_or(cluster_scheduler.has_pods), 'held pods', 'ran jobs') from cluster_scheduler)
        ),
        'Gateway logs are missing. The serving cost of the day stays with its owners, and overstates cost per token.'
    ) as message,
    sum(serving_day.cost) as amount
from serving_day
inner join model_rate on serving_day.model = model_rate.model
where not serving_day.is_logged or model_rate.weighted_tokens = 0
group by all
union all
select
    day,
    'tokens_look_lost' as code,
    model as subject,
    printf('Its GPUs were %.0f %% busy, and no request was logged.', 100 * sum(used_hours) / sum(hours)) as message,
    sum(cost) as amount
from holding
semi join unrequested using (day, model)
where resource = 'gpu'
group by day, model
having sum(used_hours) >= sum(hours) / 10
union all
select
    day,
    'model_without_pods' as code,
    model as subject,
    format(
        '{} tokens have no cost, because no {} served the model this month.',
        sum(input_tokens + output_tokens),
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
    format('The engine served {} tokens that no gateway logged. They are charged to __unowned__.', sum(tokens))
        as message,
    sum(cost) as amount
from token_charge
where is_estimated
group by day, model
union all
select
    day,
    'token_price_capped' as code,
    model as subject,
    'The month has so few tokens that their price was capped. The rest stays with the model''s owners.' as message,
    as_money(exact_sum(hosted_use.weighted_tokens * token_price.uncharged_rate / 1e6)) as amount
from hosted_use
inner join token_price using (day, model)
where token_price.uncharged_rate > 0 and hosted_use.is_charged
group by day, model
union all
select
    spread_source.day,
    'cost_not_spread' as code,
    coalesce(spread_source.pool, concat_ws('/', 'idle', spread_source.cluster, spread_source.resource)) as subject,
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
union all
select
    day,
    'reservation_not_shared' as code,
    team || '/' || node_class as subject,
    'Teams below it held cards of the class, which do not count against its reservation.' as message,
    sum(cost) as amount
from reservation_charge
semi join held_below using (day, team, node_class, resource)
group by all

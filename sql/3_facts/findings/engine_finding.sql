-- One row is a finding that an engine's own series are missing or frozen, or differ from the gateways' logs.
with replicas as (
    select
        model,
        count(distinct replica) filter (where replica_load.seen_share < 1) as uncounted,
        count(distinct replica) filter (where is_frozen) as frozen,
        exact_sum(replica_hours * (1 - replica_load.seen_share)) as uncounted_hours,
        bool_or(input_tokens + output_tokens > 0) as has_served,
        bool_or(kept_up is not null) as is_judged
    from replica_load
    group by model
),

-- An engine counts the tokens of a transcript, and the gateway its seconds.
without_tokens as (
    select model from counted_request
    where is_media and not lacks_usage
)

select
    'engine_metrics_unmatched' as code,
    selector.target as subject,
    'The model ran, and its engine_metrics match no counter. Calls that went round the gateway stay unseen.' as message
from selector
anti join engine_tokens on selector.target = engine_tokens.model and engine_tokens.is_selected
where
    selector.purpose = 'engine' and selector.target in (
        select holding.model from holding
        union
        select counted_request.model from counted_request
    )
union all
select
    'engine_tokens_unknown' as code,
    model as subject,
    printf(
        'The token counters of %d of its replicas %s for %.1f hours in all. Their load in that time is unknown.',
        uncounted,
        case frozen when 0 then 'are missing' when uncounted then 'are frozen' else 'are missing or frozen' end,
        uncounted_hours
    ) as message
from replicas
where uncounted > 0
union all
select
    'target_not_judged' as code,
    model as subject,
    if(
        replicas.has_served,
        'No replica has an hour with 20 requests in the histograms that its target needs.',
        'No engine shows its latency.'
    ) as message
from model_entry
left join replicas using (model)
where
    coalesce(target_ttft_ms, target_tpot_ms) is not null and replicas.is_judged is not true
    and replicas.has_served is not false and model in (select holding.model from holding)
union all
select
    'prompts_counted_twice' as code,
    model as subject,
    format('The engines counted {} prompt tokens more than once. That is not taken for a bypass.', tokens_counted_twice)
        as message
from engine_balance
where tokens_counted_twice > 0
union all
select
    if(has_surplus, 'engine_counted_more', 'engine_counted_less') as code,
    model as subject,
    format(
        'The gateways logged {} input and {} output tokens, and the engines counted {} and {}.',
        logged_input, logged_output, logged_input + more_input, logged_output + more_output
    ) || if(has_surplus, timeouts_text(timed_out_requests), '') as message
from engine_balance
anti join replicas on engine_balance.model = replicas.model and replicas.uncounted > 0 and not is_selected
where
    (has_surplus and not is_selected and engine_balance.model not in (select without_tokens.model from without_tokens))
    or more_input + more_output < -(logged_input + logged_output) / 10

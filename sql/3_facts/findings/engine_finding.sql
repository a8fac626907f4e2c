-- One row is a finding that an engine's own counters are missing, or differ from the gateways' logs for a reason other
-- than calls that went round the gateway.
select
    'engine_metrics_unmatched' as code,
    selector.target as subject,
    'The model ran, and its engine_metrics match no counter. Calls that went round the gateway stay unseen.' as message
from selector
anti join engine_tokens on selector.target = engine_tokens.model
where
    selector.purpose = 'engine' and selector.target in (
        select holding.model from holding
        union
        select counted_request.model from counted_request
    )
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
    'engine_counted_less' as code,
    model as subject,
    format(
        'The gateways logged {} input and {} output tokens, and the engines counted {} and {}.',
        logged_input, logged_output, logged_input + more_input, logged_output + more_output
    ) as message
from engine_balance
where more_input + more_output < -(logged_input + logged_output) / 10

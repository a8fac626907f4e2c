-- One row is a selector that matches nothing, with its first key.
with used as (
    select selector_id from pod_match
    where is_sure
    union
    select selector_id from request_match
    union
    select selector_id from bill_match
    union
    -- One of a model's several request selectors is a fallback, and may well have nothing to do.
    select selector_id from selector
    where subject = 'request' and purpose = 'model' and target in (select counted_request.model from counted_request)
),

selected as (
    select model from engine_tokens
    where is_selected
)

select
    selector.selector_id,
    selector.subject,
    selector.purpose,
    selector.target,
    -- Of a rule for a bill, the bill's name says least.
    arg_min(selector_condition.field, (selector_condition.field = 'bill', selector_condition.field)) as field,
    arg_min(selector_condition.globs[1], (selector_condition.field = 'bill', selector_condition.field)) as first_glob
from selector
inner join selector_condition on selector.selector_id = selector_condition.selector_id
anti join used on selector.selector_id = used.selector_id
where
    (selector.subject = 'pod' and (select count(*) from pod_identity) > 0)
    or (selector.subject = 'request' and (select count(*) from counted_request) > 0)
    or (selector.subject = 'bill' and selector.purpose = 'team' and (select count(*) from booked_bill) > 0)
    or (selector.subject = 'series' and selector.target not in (select selected.model from selected))
group by all

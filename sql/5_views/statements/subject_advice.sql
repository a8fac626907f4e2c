-- The advice for each team, each namespace and the estate, the dearest first, in cents that add up.
with advised as (
    select
        advice.*,
        scopes.scope,
        case scopes.scope when 'team' then team when 'namespace' then cluster || '/' || namespace else '' end as subject
    from advice
    cross join (values ('team'), ('namespace'), ('estate')) as scopes (scope)
)

select
    scope,
    subject,
    row_number() over (partition by scope, subject order by cost desc, rank asc) as place,
    advised.* exclude (scope, subject),
    whole_cents(cost, null, unit, (scope, subject), (-cost, rank)) as amount
from advised
cross join money_unit

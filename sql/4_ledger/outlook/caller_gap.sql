-- One row is a recent day on which a team only looks cheap, as the requests to a model that it calls are not known.
with found as (
    select
        day,
        code,
        subject
    from prior_findings
    union all
    select
        day,
        code,
        subject
    from day_finding
    union all
    select
        day,
        code,
        model as subject
    from unlogged_day
),

carried as (
    select * from prior_deployments
    union all by name
    select * from deployments
),

causes as (
    select
        'gateway_logs_missing' as code,
        gateway as subject,
        model
    from carried
    union
    select
        'tokens_look_lost' as code,
        host_model as subject,
        model
    from day_model
),

callers as (
    select distinct
        team,
        model
    from recent_entry
    where hosting is not null
)

select distinct
    found.day,
    callers.team,
    model
from found
inner join causes using (code, subject)
inner join callers using (model)

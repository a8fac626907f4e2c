-- What the corrections on each team's and namespace's statement are for.
-- One row per subject, corrected month, item and direction: 1 for more of it, -1 for less, and 0 for another price.
-- Of a correction without details only the days are known, and its row has no kind.
with parts as (
    select * from correction_details
    union all by name
    select * exclude (cause) from corrections
    anti join correction_details using (month, original_day, team, cluster, namespace)
),

items as (
    select
        parts.* exclude (resource, unit),
        coalesce(sign(parts.quantity), 0) as direction,
        if(direction = 0, null, parts.unit) as unit,
        parts.unit is not null as is_metered,
        coalesce(parts.node_class, parts.description, parts.model, parts.pool, '') as item,
        subjects.scope,
        if(subjects.scope = 'team', parts.team, parts.cluster || '/' || parts.namespace) as subject
    from parts
    cross join report_period
    cross join (values ('team'), ('namespace')) as subjects (scope)
    where parts.month between first_day and last_day and (subjects.scope = 'team' or parts.namespace <> '__none__')
)

select
    scope,
    subject,
    month_of(original_day) as corrected_month,
    kind,
    item,
    if(scope = 'team', nullif(namespace, '__none__'), null) as booked_to,
    is_metered,
    direction,
    unit,
    list_sort(list(distinct original_day)) as days,
    sum(items.quantity) as quantity,
    if(count(items.requests) = count(*), sum(items.requests), null) as requests,
    sum(amount) as cost
from items
group by all

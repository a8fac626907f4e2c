-- The team rules that name no account in which a job ran, and so may be for an ancestor of a treeless_job.
-- One row per day and cluster with such jobs. Skipped without treeless_job.
with own_accounts as (
    select list(distinct accounts[1]) as names from pod_identity
),

rules as (
    select
        selector.place,
        any_value(selector_key.globs) filter (where selector_key.field = 'account') as account_globs,
        any_value(selector_key.globs) filter (where selector_key.field = 'cluster') as cluster_globs
    from selector
    inner join selector_key using (selector_id)
    where selector.subject = 'pod' and selector.purpose = 'team'
    group by selector_id, selector.place
    having account_globs is not null
),

clusters as (
    select
        cluster,
        min(namespace) as account
    from treeless_job
    where accounts[1] <> ''
    group by cluster
)

select
    run_day.day,
    clusters.cluster,
    clusters.account,
    list(rules.place order by rules.place) filter (
        where not matches_any(own_accounts.names, rules.account_globs)
        and (rules.cluster_globs is null or matches(clusters.cluster, rules.cluster_globs))
    ) as places
from clusters
cross join rules
cross join own_accounts
cross join run_day
group by all

-- Rules that may own jobs through an account tree that is missing. One row per cluster.
-- A rule that names a job's own account on any of these days is taken to be for that account alone.
with rules as (
    select
        day,
        cluster,
        account,
        unnest(places) as place,
        count(*) over (partition by cluster) as days
    from ancestor_rule
),

unmatched as (
    select * from rules
    qualify count(distinct day) over (partition by cluster, place) = days
)

select
    min(day) as day,
    'account_rule_unmatched' as code,
    cluster as subject,
    format(
        'No job ran in an account that {} names. It may be an ancestor of {}, whose ancestors are not known.',
        min(place), min(account)
    ) as message
from unmatched
group by cluster

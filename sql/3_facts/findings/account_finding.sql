-- Jobs that a rule for one of their account's ancestors would have missed. One row per cluster.
with account_rules as (
    select selector_id from selector_condition
    where field = 'account'
),

unmatched as (
    select * from pod_identity
    where
        lacks_ancestors and exists (select 1 from account_rules)
        and pod_key not in (select pod_match.pod_key from pod_match semi join account_rules using (selector_id))
)

select
    'account_tree_missing' as code,
    cluster as subject,
    format(
        'The ancestors of {} accounts, such as {}, are not known, so only a rule for their own names can match them.',
        count(distinct namespace), min(namespace)
    ) as message
from unmatched
group by cluster

-- Jobs that a rule for one of their account's ancestors would have missed. One row per cluster.
select
    'account_tree_missing' as code,
    cluster as subject,
    format(
        'The ancestors of {} accounts, such as {}, are not known, so only a rule for their own names can match them.',
        count(distinct namespace), min(namespace)
    ) as message
from treeless_job
group by cluster

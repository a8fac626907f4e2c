-- One row is a finding, by code and cluster, on jobs that a rule for an ancestor of their account would have missed.
with costs as (
    select
        cluster,
        exact_sum(cost) as amount
    from holding
    where team = '__unobserved__'
    group by cluster
)

select
    'account_tree_missing' as code,
    cluster as subject,
    format(
        'The ancestors of {} accounts, such as {}, are not known, so only a rule for their own names can match them.',
        count(distinct namespace), min(namespace)
    ) as message
from treeless_job
where not holds_nothing
group by cluster
union all by name
select
    'account_rule_unmatched' as code,
    cluster as subject,
    format(
        '{} may be for an ancestor of {} accounts, such as {}. Their jobs are held aside on __unobserved__.',
        min(treeless_job.open_place), count(distinct treeless_job.namespace), min(treeless_job.namespace)
    ) as message,
    max(costs.amount) as amount
from treeless_job
left join costs using (cluster)
where treeless_job.open_place is not null and not treeless_job.holds_nothing
group by cluster

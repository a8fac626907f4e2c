-- How much of the estate's total is in a namespace, in none, and in no department, in whole cents. One row.
with totals as (
    select
        coalesce(sum(amount), 0) as total,
        coalesce(sum(amount) filter (where namespace <> '__none__'), 0) as in_namespaces
    from namespace_total
)

select
    in_namespaces,
    percent_of(in_namespaces, total) as in_namespaces_percent,
    total - in_namespaces as in_no_namespace,
    total - (
        select coalesce(sum(branch.amount), 0) from branch
        where branch.scope = 'estate' and branch.depth = 1 and branch.is_department
    ) as in_no_department
from totals

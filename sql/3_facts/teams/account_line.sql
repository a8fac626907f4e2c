-- One row lists an account of a cluster's known tree, and then its ancestors up to the root.
with recursive lines as (
    select
        cluster,
        account,
        parent,
        [account] as accounts
    from known_account
    where is_in_tree
    union all
    select
        lines.cluster,
        lines.account,
        above.parent,
        list_append(lines.accounts, lines.parent) as accounts
    from lines
    left join known_account as above on lines.cluster = above.cluster and lines.parent = above.account
    where lines.parent is not null and not list_contains(lines.accounts, lines.parent)
)

select
    cluster,
    account,
    arg_max(accounts, len(accounts)) as accounts
from lines
group by cluster, account

-- One row is a selector that may be meant for an ancestor of an account that is in no tree. It names a parent in a
-- tree, or is a team rule that names no known account at all. A model or a pool often has no job, so naming no known
-- account shows nothing for those. Skipped without known_account.
with known as (
    select
        list(distinct account) as accounts,
        list_distinct(list(parent)) as parents
    from known_account
    having count(*) > 0
)

select selector_id
from selector
inner join selector_key using (selector_id)
cross join known
where
    selector.subject = 'pod' and selector_key.field = 'account'
    and (
        matches_any(known.parents, selector_key.globs)
        or (selector.purpose = 'team' and not matches_any(known.accounts, selector_key.globs))
    )

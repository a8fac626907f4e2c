-- Streamed: One row is an account to store. sacctmgr gives today's tree, so a day keeps the parents that it first had.
-- A saved file may be a correction, and wins.
with copies as (
    select
        masked(account) as account,
        masked(parent) as parent,
        if(is_saved, 2, 0) as rank
    from fetched_account
    union all by name
    select
        *,
        1 as rank
    from held_account
)

select
    account,
    arg_max(parent, rank) as parent
from copies
group by account

-- Streamed: One row is a bill's row to store. What has been read replaces the stored month, but for the accounts that
-- kept_bill_account keeps.
with merged as (
    select * from fetched_bill
    union all by name
    select held_bill.* from held_bill
    semi join kept_bill_account as kept
        on held_bill.day = kept.day and held_bill.sub_account is not distinct from kept.sub_account and kept.is_stored
)

-- The flag is null unless it is set, so that other rows keep the digest that a close has recorded.
select merged.* replace (nullif(coalesce(kept.is_aside, merged.is_aside), false) as is_aside)
from merged
left join kept_bill_account as kept
    on merged.day = kept.day and merged.sub_account is not distinct from kept.sub_account

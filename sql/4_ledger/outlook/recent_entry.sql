-- Streamed: One row is a ledger row of this month or the one before. One-off amounts are left out, as they say nothing
-- about other days.
with both_months as not materialized (
    select * from ledger
    union all by name
    select * from prior_ledger
)

select
    both_months.*,
    charge_kind.capacity,
    charge_kind.hosting,
    charge_kind.tags_follow
from both_months
inner join charge_kind using (kind)
where not charge_kind.is_one_time

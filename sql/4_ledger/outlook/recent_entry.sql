-- Streamed: the ledger of this month and the one before, for what needs history. One-off amounts are no guide.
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

-- Streamed: the ledger of this month and the one before, for what needs history. One-off amounts are no guide.
with both_months as not materialized (
    select * from ledger
    union all by name
    select * from prior_ledger
)

select * from both_months
where kind not in ('Manual', 'Correction')

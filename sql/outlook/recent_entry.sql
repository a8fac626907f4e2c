-- Streamed: the ledger of this month and the one before, for what needs history.
select * from ledger
union all by name
select * from prior_ledger

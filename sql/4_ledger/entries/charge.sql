-- Streamed: One row is a ledger row, with what is declared of its kind. An undeclared kind fails money_violation.
select
    ledger.*,
    charge_kind.* exclude (kind)
from ledger
inner join charge_kind using (kind)

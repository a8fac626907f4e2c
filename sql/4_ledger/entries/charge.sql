-- Streamed: the ledger, with what is declared of each row's kind. A row of an undeclared kind fails money_violation.
select
    ledger.*,
    charge_kind.* exclude (kind)
from ledger
inner join charge_kind using (kind)

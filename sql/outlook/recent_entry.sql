-- Streamed: the ledger of this month and the one before, for what needs history.
select
    day,
    kind,
    team,
    namespace,
    workload,
    resource,
    model,
    quantity,
    cost
from ledger
union all
select
    day,
    kind,
    team,
    namespace,
    workload,
    resource,
    model,
    quantity,
    cost
from prior_ledger

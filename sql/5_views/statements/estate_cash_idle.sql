-- cash_idle over all teams, in whole cents. One row per kind that has any.
select
    list_position(['unallocated', 'reserved_unused', 'unused_commitment'], kind) as place,
    kind,
    cents(sum(cost), unit) as amount
from cash_idle
cross join money_unit
group by kind, unit
having amount <> 0

-- The explained workload's part of the credits of its team. One row per waived outcome, model or pool.
select
    kind,
    item,
    sum(workload_credit.cost) as cost,
    whole_cents(sum(workload_credit.cost), null, unit, true, (kind, item)) as amount
from workload_credit
cross join money_unit
semi join explained_holding using (month, team, cluster, namespace, workload)
group by kind, item, unit

-- The reservations that were charged on the report's days, beside what their teams held of that class.
-- A department's hours include those of the teams below it. One row per team and class.
with held as (
    select
        team_tree.ancestor as team,
        node_price.node_class,
        sum(workload_cost.hours) as hours
    from workload_cost
    cross join report_period
    inner join node_price using (day, cluster, node, resource)
    inner join team_tree using (day, team)
    where resource = 'gpu' and day between report_period.first_day and report_period.last_day
    group by all
)

select
    ledger.team,
    ledger.reserved_class as node_class,
    coalesce(any_value(held.hours), 0) as held_hours,
    sum(ledger.quantity) as charged_hours,
    as_price(sum(ledger.cost) / nullif(sum(ledger.quantity), 0)) as rate,
    sum(ledger.cost) as cost
from ledger
cross join report_period
left join held on ledger.team = held.team and ledger.reserved_class = held.node_class
where
    ledger.reserved_class is not null and ledger.quantity is not null
    and ledger.day between report_period.first_day and report_period.last_day
group by ledger.team, ledger.reserved_class

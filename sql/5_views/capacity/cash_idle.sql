-- The idle cost that is paid to someone else, and so could be saved. One row per kind and team.
-- It is at the price of the rent, whatever the rate card says.
select
    idle_cost.kind,
    'team' as scope,
    idle_cost.team as subject,
    sum(priced(idle_cost.hours, node_price.unit_price)) as cost
from idle_cost
cross join report_period
inner join node_price using (day, cluster, node, resource)
where node_price.is_rented and idle_cost.day between report_period.first_day and report_period.last_day
group by all
union all
select
    'unused_commitment' as kind,
    'team' as scope,
    team as subject,
    sum(cost) as cost
from bill_lines
cross join report_period
where team = '__idle__' and day between first_day and last_day
group by all

-- What the explained workload cost in each month, whatever the report's days are. One row per month.
select
    strftime(day, '%Y-%m') as month,
    sum(named_holding.cost) as cost,
    sum(named_holding.actual_cost) as actual_cost,
    list_sort(list(distinct team)) as teams,
    list_sort(list(distinct namespace || '/' || workload)) as items
from named_holding
group by all

-- findings over the report's days. One row per code and currency.
select
    list_position(['error', 'warning', 'info'], severity) as precedence,
    severity,
    code,
    count(distinct day) as days,
    list_sort(list(distinct subject)) as subjects,
    sum(findings.amount) as amount,
    currency
from findings
cross join report_period
where day between first_day and last_day
group by severity, code, currency

-- bill_lines over the report's days. One row per bill, service, account, category and team.
select
    bill,
    provider,
    service,
    sub_account,
    category,
    treatment,
    team,
    bool_or(line_item is not null) as is_api,
    sum(bill_lines.billed_cost) as billed_cost,
    sum(bill_lines.effective_cost) as effective_cost,
    sum(bill_lines.cost) as cost
from bill_lines
cross join report_period
where day between first_day and last_day
group by all

-- One row sums the rows of a bill that are charged directly, by day, team, account, service, category and dimension
-- values.
-- Tax, credits and purchases for a single day are one-off amounts, which are no guide to a forecast.
select
    day,
    if(coalesce(category = 'Usage', true) or spans_days, 'Bill', 'BillOneOff') as kind,
    team,
    bill,
    provider,
    issuer,
    service,
    service_category,
    sub_account,
    sub_account_name,
    coalesce(category, 'Usage') as category,
    bill || ': ' || coalesce(service, provider)
    || if(coalesce(treated_bill.category = 'Usage', true), '', ' (' || lower(treated_bill.category) || ')')
        as description,
    dimension_values,
    min(rule) as rule,
    sum(billed_cost) as billed_cost,
    sum(amount) as cost
from treated_bill
where treatment = 'charged'
group by all
having sum(treated_bill.amount) <> 0 or sum(treated_bill.billed_cost) <> 0

-- One row sums a bill's like rows on a day that was run, whether they are charged or not.
select
    day,
    bill,
    provider,
    issuer,
    service,
    sub_account,
    sub_account_name,
    category,
    line_item,
    treatment,
    cover,
    team,
    rule,
    original_currency,
    exchange_rate,
    sum(records) as records,
    sum(original_billed_cost) as original_billed_cost,
    sum(original_effective_cost) as original_effective_cost,
    sum(billed_cost) as billed_cost,
    sum(effective_cost) as effective_cost,
    sum(if(treatment = 'charged', amount, 0)) as cost
from treated_bill
group by all

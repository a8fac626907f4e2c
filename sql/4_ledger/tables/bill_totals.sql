-- One row leads from a bill's billed total for the month to what is charged for it.
with amounts as (
    select
        bill,
        billed_cost,
        billed_cost - amount as prepaid_cost,
        if(treatment = 'excluded', amount, 0) as excluded_tax,
        if(treatment = 'held', amount, 0) as held_cost
    from treated_bill
    union all by name
    select
        bill,
        billed_cost,
        billed_cost as unbooked_cost
    from unbooked_bill
    union all by name
    select
        bill,
        waiting_cost,
        if(difference is null, 0, estimated_cost) as estimated_cost
    from cover_balance
    union all by name
    select
        bill,
        cost as bill_cost
    from ledger
)

select
    run_month.month,
    amounts.bill,
    coalesce(sum(columns(amounts.* exclude (bill))), 0)  -- noqa: AL03
from amounts
cross join run_month
semi join bill_delivery on amounts.bill = bill_delivery.bill
group by run_month.month, amounts.bill

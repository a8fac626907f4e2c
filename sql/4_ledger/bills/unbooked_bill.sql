-- One row sums what a bill has for days that are not run, or that are outside its `from` and `until`.
select
    bill,
    min(day) as first_day,
    max(day) as last_day,
    sum(converted(billed_cost, exchange_rate)) as billed_cost
from bill_delivery
anti join booked_bill using (bill, day)
group by bill

-- bill_totals for the report's month, in whole cents. One row per bill, whose steps add up to its billed total.
with steps as (
    select
        bill,
        unit,
        cents(billed_cost, unit) as billed,
        unnest(range(1, 8)) as place,
        unnest([unbooked_cost, prepaid_cost, excluded_tax, held_cost, waiting_cost, estimated_cost, bill_cost]) as cost
    from bill_totals
    inner join report_period on month = first_day
    cross join money_unit
),

rounded as (
    select
        *,
        whole_cents(cost, billed, unit, bill, place) as amount
    from steps
)

select
    bill,
    billed as billed_cost,
    sum(amount) filter (where place = 1) as unbooked_cost,
    sum(amount) filter (where place = 2) as prepaid_cost,
    sum(amount) filter (where place = 3) as excluded_tax,
    sum(amount) filter (where place = 4) as held_cost,
    sum(amount) filter (where place = 5) as waiting_cost,
    sum(amount) filter (where place = 6) as estimated_cost,
    sum(amount) filter (where place = 7) as bill_cost
from rounded
group by bill, billed

-- The part of the report's total that rests on an estimate, and how much of that bills have trued up. One row.
select
    coalesce(sum(cost), 0) as estimated,
    (
        select coalesce(sum(node_price.rental_cost), 0) from node_price
        where node_price.day between (select first_day from report_period) and (select last_day from report_period)
    ) as rented,
    (
        select coalesce(sum(bill_totals.estimated_cost), 0) from bill_totals
        where bill_totals.month = (select first_day from report_period)
    ) as trued_up
from ledger
cross join report_period
where day between first_day and last_day and is_estimated and node is null

-- One row says what the month's charges pay for, by month of the cost, kind, part, site or vendor, and the month that
-- an adjustment is for.
with amounts as (
    select * from own_cost
    union all by name
    select
        'adjustment' as kind,
        part,
        origin,
        cost
    from true_up_reversal
    union all by name
    select
        *,
        'correction' as kind
    from corrected_part
)

select
    run_month.month,
    coalesce(amounts.cost_month, run_month.month) as cost_month,
    amounts.kind,
    amounts.part,
    amounts.origin,
    amounts.for_month,
    sum(amounts.cost) as cost
from amounts
cross join run_month
group by all

-- What the month's charges pay for. One row per month of the cost, kind, part, site or vendor, and month it is for.
with amounts as (
    select
        'modelled' as kind,
        part,
        origin,
        cost
    from node_part
    where part <> 'capital' or cost <> 0
    union all by name
    select
        'modelled' as kind,
        'external' as part,
        vendor as origin,
        cost
    from external_charge
    union all by name
    select
        'modelled' as kind,
        'bills' as part,
        bill as origin,
        cost
    from charged_bill
    union all by name
    select
        'true_up' as kind,
        part,
        origin,
        cost
    from cover_charge
    union all by name
    select
        'adjustment' as kind,
        part,
        origin,
        for_month,
        cost
    from adjustment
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

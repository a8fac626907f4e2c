-- One row says what the month's own charges pay for, before any true-up is reversed. It is by kind, part, site or
-- vendor, and the earlier month that an adjustment is for.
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
)

select
    kind,
    part,
    origin,
    for_month,
    sum(cost) as cost
from amounts
group by all

-- What teams have been charged for the report's month, corrections included, beside its real amounts, in whole cents.
-- One row per part and site or vendor. An actual amount that names neither stands for the rest of its part.
with actuals as (
    select
        part,
        origin,
        cents(sum(priced(amount, exchange_rate)), unit) as actual
    from actual_amount
    cross join money_unit
    group by part, origin, unit
),

given as (
    select
        part,
        list(origin) as origins,
        bool_or(origin is null) as has_rest
    from actuals
    group by part
),

entries as (
    select
        part,
        if(has_rest and not list_contains(origins, origin), null, origin) as origin,
        if(kind = 'modelled', amount, 0) as modelled,
        if(kind = 'modelled', 0, amount) as adjusted
    from posting
    inner join report_period on for_month = first_day
    left join given using (part)
    union all by name
    select
        *,
        0 as modelled,
        0 as adjusted
    from actuals
),

sums as (
    select
        part,
        origin,
        sum(entries.modelled) as modelled,
        sum(entries.adjusted) as adjusted,
        sum(entries.actual) as actual
    from entries
    group by all
)

select
    part_place(part) as place,
    *,
    actual - modelled - adjusted as difference
from sums
where actual is not null or modelled <> 0 or adjusted <> 0

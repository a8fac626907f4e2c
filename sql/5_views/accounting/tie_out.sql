-- What teams have been charged for a month, corrections included, beside its real amounts.
-- One row per part and site or vendor. An actual amount that names neither stands for the rest of its part.
with actuals as (
    select
        part,
        origin,
        sum(priced(amount, exchange_rate)) as actual
    from actual_amount
    group by all
),

charged as (
    select
        posted_amount.part,
        if(named.part is null and unnamed.part is not null, null, posted_amount.origin) as origin,
        sum(if(posted_amount.kind = 'modelled', posted_amount.amount, 0)) as modelled,
        sum(if(posted_amount.kind = 'modelled', 0, posted_amount.amount)) as adjusted
    from posted_amount
    left join actuals as named on posted_amount.part = named.part and posted_amount.origin = named.origin
    left join actuals as unnamed on posted_amount.part = unnamed.part and unnamed.origin is null
    group by all
)

select
    coalesce(charged.part, actuals.part) as part,
    coalesce(charged.origin, actuals.origin) as origin,
    coalesce(charged.modelled, 0) as modelled,
    coalesce(charged.adjusted, 0) as adjusted,
    actuals.actual
from charged
full join actuals on charged.part = actuals.part and charged.origin is not distinct from actuals.origin

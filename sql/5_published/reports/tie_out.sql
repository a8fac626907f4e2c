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
        recovered_cost.part,
        if(named.part is null and unnamed.part is not null, null, recovered_cost.origin) as origin,
        sum(if(recovered_cost.kind = 'modelled', recovered_cost.cost, 0)) as modelled,
        sum(if(recovered_cost.kind = 'modelled', 0, recovered_cost.cost)) as adjusted
    from recovered_cost
    inner join report_period on recovered_cost.cost_month = report_period.first_day
    left join actuals as named on recovered_cost.part = named.part and recovered_cost.origin = named.origin
    left join actuals as unnamed on recovered_cost.part = unnamed.part and unnamed.origin is null
    group by all
)

select
    coalesce(charged.part, actuals.part) as part,
    coalesce(charged.origin, actuals.origin) as origin,
    coalesce(charged.modelled, 0) as modelled,
    coalesce(charged.adjusted, 0) as adjusted,
    actuals.actual,
    actuals.actual - coalesce(charged.modelled + charged.adjusted, 0) as difference
from charged
full join actuals on charged.part = actuals.part and charged.origin is not distinct from actuals.origin

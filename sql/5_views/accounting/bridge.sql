-- The steps that add up to the report's total, as the journal credits them. One row per modelled part or other kind.
-- The two kinds of opex, which recovered_cost has as one part, are a step each.
with steps as (
    select
        if(kind = 'modelled', part, kind) as step,
        sum(posting.amount) as amount
    from posting
    inner join report_period on month = first_day
    group by all
),

opex as (
    select
        unnest(['opex', 'site_opex']) as step,
        unnest([sum(opex_cost), sum(site_opex_cost)]) as cost
    from node_price
    cross join report_period
    where day between first_day and last_day
)

select * from steps
where step <> 'opex'
union all
select
    opex.step,
    whole_cents(cost, coalesce(steps.amount, 0), unit, true, opex.step) as amount
from opex
left join steps on steps.step = 'opex'
cross join money_unit

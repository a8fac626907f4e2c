-- The adjustments that would close the differences of tie_out, dated on the month's last day that was run.
-- One row per part and site or vendor. Where nothing was modelled, no team's charge can be followed.
with differences as (
    select
        *,
        origin is null and modelled > 0 and count(origin) over (partition by part) > 0 as is_divided
    from tie_out
    qualify difference <> 0
),

-- A difference that names no site or vendor is divided among those without an actual amount, by their modelled cost.
others as (
    select
        part,
        origin as taker,
        amount as weight
    from posting
    inner join report_period on month = first_day
    anti join tie_out using (part, origin)
    where kind = 'modelled'
),

shares as (
    select
        place,
        part,
        origin,
        origin as taker,
        modelled,
        difference as amount
    from differences
    where not is_divided
    union all
    select
        place,
        part,
        origin,
        taker,
        modelled,
        whole_cents(exact_share(difference, weight, modelled, unit), difference, unit, part, taker) as amount
    from differences
    inner join others using (part)
    cross join money_unit
    where is_divided
)

select
    row_number() over (order by place, shares.origin, taker) as line,
    (
        select max(node_price.day) from node_price
        where node_price.day <= report_period.last_day
    ) as day,
    part,
    coalesce(taker, '') as origin,
    amount,
    modelled > 0 as follows_charges
from shares
cross join report_period
where amount <> 0

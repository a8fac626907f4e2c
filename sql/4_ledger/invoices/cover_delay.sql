-- One row says by how many days a vendor dates its rows after the use, for a cover whose rows plainly come late.
with billed as (
    select
        bill,
        cover,
        sum(billed_cost) as cost,
        max(day) filter (where is_used and billed_cost is not null) as last_day,
        min(day) filter (where is_used) - min(day) filter (where estimated_cost > 0) as longest_delay
    from cover_amount
    group by all
    -- With fewer than three billed days, a delay can fit by chance.
    having count(billed_cost) filter (where is_used) >= 3
),

shifted as (
    select
        cover_amount.bill,
        cover_amount.cover,
        cast(delays.delay as integer) as delay,
        unnest([cover_amount.day, cover_amount.day + cast(delays.delay as integer)]) as billed_on,
        unnest([cover_amount.billed_cost, -cover_amount.estimated_cost]) as cost
    from cover_amount
    cross join range(billing_delay() + 1) as delays (delay)
),

days as (
    select
        bill,
        cover,
        shifted.delay,
        abs(sum(shifted.cost)) as misfit
    from shifted
    inner join billed using (bill, cover)
    inner join run_month on shifted.billed_on between run_month.month and billed.last_day
    where shifted.delay <= billed.longest_delay
    group by bill, cover, shifted.delay, shifted.billed_on
),

delays as (
    select
        bill,
        cover,
        delay,
        sum(misfit) as misfit
    from days
    group by all
)

select
    bill,
    cover,
    arg_min(delays.delay, (delays.misfit, delays.delay)) as delay
from delays
inner join billed using (bill, cover)
group by bill, cover, billed.cost
-- The best delay must explain most of the bill, and far more of it than no delay does.
having min(delays.misfit) < least(billed.cost / 4, min(delays.misfit) filter (where delays.delay = 0) / 2)

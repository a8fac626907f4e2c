-- One row is a row of outside_estimate, with its cover if it has one.
with targets as (
    select distinct
        bill,
        cover,
        part,
        target,
        day
    from month_cover
    union all
    -- An estimate that is carried over from the month before goes to the first cover that this month has for it.
    select
        bill,
        cover,
        part,
        target,
        null as day
    from month_cover
    qualify row_number() over (partition by part, target order by month_cover.day) = 1
)

select
    outside_estimate.*,
    targets.bill,
    targets.cover
from outside_estimate
left join targets
    on
        outside_estimate.part = targets.part and outside_estimate.target = targets.target
        and if(outside_estimate.is_carried, null, outside_estimate.day) is not distinct from targets.day

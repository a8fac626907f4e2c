-- One row sets a cover's billed total against its estimates of the days that are compared.
select
    bill,
    cover,
    sum(cover_day.billed_cost) as billed,
    coalesce(sum(cover_day.estimated_cost) filter (where is_compared), 0) as estimated,
    coalesce(billed < estimated and not agrees(billed, estimated), false) as is_short,
    coalesce(billed > estimated and not agrees(billed, estimated), false) as is_over
from cover_day
group by bill, cover

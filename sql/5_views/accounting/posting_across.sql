-- What the report's month books for earlier ones, and later ones for it. Its journal and its tie-out differ by that.
-- One row per month, month that it is for, part and kind.
select
    month,
    for_month,
    part_place(part) as place,
    part,
    kind,
    sum(posting.amount) as amount
from posting
where month <> for_month
group by all
having sum(posting.amount) <> 0

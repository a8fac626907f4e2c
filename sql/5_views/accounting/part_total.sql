-- What the journal of the report's month credits. One row per part, with the amount of each kind.
select
    part_place(part) as place,
    part,
    sum(if(kind = 'modelled', amount, 0)) as modelled,
    sum(if(kind = 'true_up', amount, 0)) as true_up,
    sum(if(kind = 'adjustment', amount, 0)) as adjustment,
    sum(if(kind = 'correction', amount, 0)) as correction,
    sum(amount) as total
from posting
inner join report_period on month = first_day
group by part

-- recovered_cost of the report's month. One row per part.
select
    part,
    sum(if(kind = 'modelled', cost, 0)) as modelled,
    sum(if(kind = 'adjustment', cost, 0)) as adjustments,
    sum(if(kind = 'correction', cost, 0)) as corrections,
    sum(cost) as total_cost
from recovered_cost
inner join report_period on recovered_cost.month = report_period.first_day
group by part

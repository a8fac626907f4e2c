-- One row is an adjustment that brings a part of this month to its actual amount, by day, description, part and origin.
select
    day,
    description,
    part,
    origin,
    sum(cost) as cost
from adjustment
where
    for_month is null
    and (follows_cost or is_called_true_up(description))
    and part in (select tie_out_entry.part from tie_out_entry)
group by all

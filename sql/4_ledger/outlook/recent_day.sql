-- One row is a day of this month or the one before that can serve as history. A team without rows on it cost 0.
-- A day of which over a tenth was unobserved only looks cheap, as does today, and is left out unless there is no other.
select
    day,
    isodow(day) > 5 as is_weekend,
    coalesce(any_value(day_share(day_policy)), 1) as share,
    share = 1 and sum(if(capacity = 'unobserved', cost, 0)) <= sum(cost) / 10 as is_observed
from recent_entry
left join day_policy using (day)
group by day
qualify is_observed = bool_or(is_observed) over ()

-- One row is a day whose policy waives the runs with some outcomes.
select
    day,
    waived_outcomes
from day_policy
where len(waived_outcomes) > 0

-- The corrections that were booked in the days that the report compares with, not scaled. One row per subject.
select
    scope,
    subject,
    sum(cost) as cost
from subject_entry
where not is_current and original_day is not null
group by all

-- The rows of subject_correction that are about teams.
select
    *,
    subject as team
from subject_correction
where scope = 'team'

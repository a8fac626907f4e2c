-- The rows of statement_line that are about teams.
select
    *,
    subject as team
from statement_line
where scope = 'team'

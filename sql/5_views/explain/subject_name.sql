-- All that can be explained for the report's days, but workloads. One row per scope and name.
select distinct
    scope,
    subject as name
from subject_entry
union
-- An adapter has callers, and no pods of its own.
select
    'model' as scope,
    model as name
from subject_entry
where hosting is not null
union
select
    'team' as scope,
    department as name
from team_below
union
-- Rates that equal cost leave __recovery__ no charge, and still have a result.
select
    'team' as scope,
    '__recovery__' as name
from class_recovery

-- One row is a day on which both a model's pods and all of its callers are known.
select distinct
    day,
    model
from serving_day
where is_logged

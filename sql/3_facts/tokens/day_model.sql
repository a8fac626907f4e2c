-- One row has a model's settings as they stood on a day.
select
    run_day.day,
    model_entry.*
from model_entry
cross join run_day

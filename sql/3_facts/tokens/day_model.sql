-- Each model's settings as they stood on the day. One row per day and model.
select
    run_day.day,
    model_entry.*
from model_entry
cross join run_day

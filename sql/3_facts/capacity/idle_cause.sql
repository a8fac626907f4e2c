-- One row says why cards of a node were not held on a day, as far as that is known.
select
    run_day.day,
    unheld_gpu.*
from unheld_gpu
cross join run_day

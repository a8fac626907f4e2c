-- The day bears one part in this many of a yearly amount, and of a monthly one. One row.
select
    if(depreciation = 'monthly', 12 * days_in_month(day), days_in_year(day)) as parts_per_year,
    days_in_month(day) as parts_per_month
from run_day

-- The day bears one part in this many of a yearly amount. One row.
select if(depreciation = 'monthly', 12 * days_in_month(day), dayofyear(make_date(year(day), 12, 31))) as parts_per_year
from run_day

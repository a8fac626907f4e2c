-- The one row says by how much to divide a yearly amount, and a monthly one, to get the day's part.
select
    if(depreciation = 'monthly', 12 * days_in_month(day), days_in_year(day)) as parts_per_year,
    days_in_month(day) as parts_per_month
from run_day

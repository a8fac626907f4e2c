-- One row gives the share of this month's adjustments, and of later ones for it, that other charges may cover as well.
-- It is by part and site or vendor, grouped as in the tie-out.
select
    run_month.month as for_month,
    part,
    list_sort(origins) as origins,
    actual is null as is_of_true_ups,
    doubled / doubtful as share
from part_balance
cross join run_month
where abs(doubled) > rounding

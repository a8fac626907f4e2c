-- recovered_cost of the report's month, and of the later months that book something for it, with each month's total.
-- One row per month, month that it is for, part, site or vendor, and kind.
with booked as (
    select
        month,
        coalesce(recovered_cost.for_month, recovered_cost.cost_month) as for_month,
        part,
        origin,
        kind,
        sum(cost) as cost
    from recovered_cost
    group by all
),

totals as (
    select
        month_of(day) as month,
        sum(total_cost) as month_total
    from team_cost
    group by all
)

select
    booked.*,
    coalesce(totals.month_total, 0) as month_total
from booked
cross join report_period
left join totals on booked.month = totals.month
qualify bool_or(report_period.first_day in (booked.month, booked.for_month)) over (partition by booked.month)

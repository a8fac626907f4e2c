-- The table recovery over the months that the report's days touch. One row per class, for its months with a rate.
select
    class,
    min(month) as first_month,
    max(month) as last_month,
    sum(recovery.cost) as cost,
    sum(recovery.charged) as charged,
    sum(recovery.difference) as difference,
    sum(recovery.idle_spread) as idle_spread,
    sum(recovery.difference + recovery.idle_spread) as balance,
    sum(recovery.gpu_hours) as gpu_hours,
    -- What the GPUs had to recover. In a month without hours, that is all that the other charges left.
    as_rate(
        sum(coalesce(
            cast(recovery.break_even_gpu_rate as double) * recovery.gpu_hours,
            -recovery.difference - recovery.idle_spread
        ))
        / nullif(sum(recovery.gpu_hours), 0)
    ) as break_even_gpu_rate
from recovery
cross join report_period
where has_rate and month between month_of(first_day) and last_day
group by class

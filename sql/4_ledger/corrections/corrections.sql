-- One row is a correction to a closed month, by original day, team and namespace. It is what that would cost now, less
-- what has been charged at the close and by corrections since. So nothing is booked twice, and a cause that is undone
-- takes its correction with it.
with amounts as (
    select
        day,
        team,
        cluster,
        namespace,
        total_cost as amount
    from revised_namespace_cost
    union all
    select
        day,
        team,
        cluster,
        namespace,
        correction_cost - total_cost as amount
    from closed_namespace_cost
    union all
    select
        original_day as day,
        team,
        cluster,
        namespace,
        -amount as amount
    from closed_corrections
)

select
    run_month.month,
    amounts.day as original_day,
    amounts.team,
    amounts.cluster,
    amounts.namespace,
    revised_month.cause,
    sum(amounts.amount) as amount
from amounts
cross join run_month
inner join revised_month on month_of(amounts.day) = revised_month.month
group by all
having not is_dust(sum(amounts.amount))

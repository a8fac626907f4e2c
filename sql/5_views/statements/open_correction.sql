-- The corrections that the open months book, whatever the report's days. One row per pair of months, cause and team.
with summed as (
    select
        strftime(original_day, '%Y-%m') as closed,
        strftime(month, '%Y-%m') as booked,
        cause,
        team,
        sum(corrections.amount) as amount
    from corrections
    inner join periods using (month)
    where periods.status = 'open'
    group by all
)

select
    row_number() over (order by closed, -amount, team, booked, cause) as place,
    summed.*
from summed
cross join money_unit
where cents(amount, unit) <> 0

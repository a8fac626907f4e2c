-- What the report's month has to recover, beside what it charges. One row.
with credits as (
    select
        coalesce(sum(amount), 0) as to_recover,
        coalesce(sum(posting.cost), 0) as cost
    from posting
    inner join report_period on month = first_day
)

select
    to_recover,
    (select coalesce(sum(team_total.amount), 0) from team_total) as charged,
    -- Both totals are rounded from the charges, so only the unrounded costs can show a difference.
    cents(cost - (select coalesce(sum(team_summary.total_cost), 0) from team_summary), unit) as difference
from credits
cross join money_unit

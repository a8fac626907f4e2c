-- Owned, rented and API cost side by side, with the amounts that the month's journal credits. One row per source.
-- A cost API's own rows count as API cost. Without rows if all is owned hardware and the gateway's estimates.
with apis as (
    select bill from bill_summary
    where is_api
),

booked as (
    select
        case
            when part = 'bills' and origin in (select apis.bill from apis) then 'external'
            when part in ('rented', 'external', 'bills', 'other') then part
            else 'owned'
        end as source,
        part in ('rented', 'bills') as is_outside,
        amount
    from posting
    inner join report_period on posting.month = report_period.first_day
    union all by name
    select
        unnest(['owned', 'rented', 'external']) as source,
        first_day in (select bill_totals.month from bill_totals) as is_outside,
        0 as amount
    from report_period
),

sources as (
    select
        list_position(['owned', 'rented', 'external', 'bills', 'other'], source) as place,
        source,
        sum(booked.amount) as amount
    from booked
    group by source
    having place <= 3 or sum(booked.amount) <> 0
)

select
    *,
    percent_of(amount, sum(amount) over ()) as percent
from sources
where (select bool_or(booked.is_outside) from booked)

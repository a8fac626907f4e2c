-- The one row names a file's first cell that cannot be read. It is built only once bill_charge has shown a fault.
with numbered as (
    select
        *,
        row_number() over () as position
    from bill_cell
),

checked as (
    select
        position,
        case
            when bill_amount(billed) is null then ['billed', cast(billed as varchar)]
            when bill_amount(effective) is null then ['effective', cast(effective as varchar)]
            when bill_time(period_start) is null then ['period_start', cast(period_start as varchar)]
            when bill_time(charge_start) is null then ['charge_start', cast(charge_start as varchar)]
            when bill_time(charge_end) is null and bill_text(cast(charge_end as varchar)) is not null
                then ['charge_end', cast(charge_end as varchar)]
            when bill_currency(numbered.currency, bill_file.currency) is null then ['currency', numbered.currency]
        end as fault
    from numbered
    cross join bill_file
)

select
    position,
    fault[1] as cell,
    left(masked(bill_text(fault[2])), 40) as text
from checked
where fault is not null
order by position
limit 1

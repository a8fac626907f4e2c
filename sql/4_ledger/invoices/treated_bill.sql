-- The rows of placed_bill, each with what becomes of it. Only a row that is charged itself has a team.
-- A row that may count twice is held out of the ledger. Skipped without booked_bill.
with doubts as (
    select
        row_id,
        string_agg(target, ', ' order by target) as targets
    from doubted_row
    group by row_id
),

treated as (
    select
        placed_bill.*,
        -- A cover is held whole, since the rest of its rows would refund estimates that are right.
        if(cover is null, original, min(original) over one_cover) as repeats,
        if(cover is null, doubts.targets, min(doubts.targets) over one_cover) as may_pay_for,
        case
            when is_excluded then 'excluded'
            when coalesce(repeats, may_pay_for) is not null then 'held'
            when cover is not null then 'covered'
            else 'charged'
        end as treatment
    from placed_bill
    left join doubts using (row_id)
    window one_cover as (partition by bill, cover)
)

select
    * exclude (row_id, original) replace (
        if(treatment = 'charged', team, null) as team,
        if(treatment = 'charged', rule, null) as rule
    )
from treated

-- One row is a row of placed_bill, with its treatment: excluded, held, covered or charged. Only a charged one has a
-- team.
-- A row that may count twice is held out of the ledger. Skipped without booked_bill.
with doubts as (
    select
        row_id,
        string_agg(target, ', ' order by target) as targets
    from possible_double_charge
    group by row_id
),

-- What an earlier release has charged and closed is refunded only if its amount shows it to be the estimates' invoice.
doubted_cost as (
    select
        placed_bill.bill,
        doubts.targets,
        sum(placed_bill.amount) as cost,
        min(placed_bill.row_id) as row_id
    from placed_bill
    inner join doubts using (row_id)
    semi join bill_delivery on placed_bill.bill = bill_delivery.bill and bill_delivery.was_charged_whole
    group by all
),

kept as (
    select
        doubted_cost.bill,
        doubted_cost.targets
    from doubted_cost
    inner join possible_double_charge using (row_id)
    left join standing_estimate using (part, target)
    group by doubted_cost.bill, doubted_cost.targets, doubted_cost.cost
    having not agrees(doubted_cost.cost, coalesce(sum(standing_estimate.cost), 0))
),

treated as (
    select
        placed_bill.*,
        -- A cover is held whole, since the rest of its rows would refund estimates that are right.
        if(cover is null, original, min(original) over one_cover) as repeats,
        if(cover is null, doubts.targets, min(doubts.targets) over one_cover) as may_pay_for,
        case
            when is_excluded then 'excluded'
            when if(cover is null, is_held_copy, bool_or(is_held_copy) over one_cover) then 'held'
            when may_pay_for is not null and (bill, may_pay_for) not in (select (kept.bill, kept.targets) from kept)
                then 'held'
            when cover is not null then 'covered'
            else 'charged'
        end as treatment
    from placed_bill
    left join doubts using (row_id)
    window one_cover as (partition by bill, cover)
)

select
    * exclude (row_id, original, is_held_copy) replace (
        if(treatment = 'charged', team, null) as team,
        if(treatment = 'charged', rule, null) as rule
    )
from treated

-- One row pairs a row of placed_bill with a model or class that it may charge a second time. The row may be the invoice
-- for an estimate that stands, or be misplaced. Tax and credits are in no estimate. Skipped without booked_bill.
with standing as (
    select distinct
        part,
        target,
        day,
        bill,
        cover,
        is_carried,
        is_awaited
    from standing_estimate
)

select distinct
    placed_bill.row_id,
    part,
    target
from placed_bill
inner join item_link using (item_id)
inner join standing using (part, target)
left join bill_day on placed_bill.bill = bill_day.bill and standing.day = bill_day.day
where
    item_link.may_pay and placed_bill.amount <> 0 and (placed_bill.is_use or placed_bill.category = 'Purchase')
    and not (placed_bill.is_separate or placed_bill.is_unused) and placed_bill.original is null
    and case
        -- The cover's `rows` may have stopped matching, as when a service is renamed.
        when standing.cover is not null
            then
                standing.is_awaited and standing.bill = placed_bill.bill and placed_bill.day >= standing.day
                and placed_bill.cover is null
        when standing.is_carried then placed_bill.day <= standing.day + billing_delay()
        else bill_day.day is not null
    end
union
select * from misplaced_row

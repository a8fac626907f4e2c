-- One row is a row of booked_bill, with its cover and with what it may be a copy of.
with allowed as (
    select
        item_id,
        list(cover) as covers,
        min(cover) filter (where is_implied) as implied_cover
    from item_cover
    group by item_id
)

select
    booked_bill.* exclude (covers),
    row_number() over () as row_id,
    if(
        booked_bill.is_excluded or booked_bill.is_unused,
        null,
        coalesce(
            list_filter(booked_bill.covers, lambda one: list_contains(allowed.covers, one))[1],
            if(booked_bill.is_separate, null, allowed.implied_cover)
        )
    ) as cover,
    if(booked_bill.is_excluded or booked_bill.is_separate, null, copied_account.original) as original,
    copied_account.is_held and not (booked_bill.is_excluded or booked_bill.is_separate) as is_held_copy,
    coalesce(booked_bill.category = 'Usage', true) as is_use,
    -- Use on a day that the bill has only in part waits, as its estimate does.
    bill_day.is_whole or not is_use as is_compared
from booked_bill
inner join bill_day on booked_bill.bill = bill_day.bill and booked_bill.day = bill_day.day
left join allowed on booked_bill.item_id = allowed.item_id
left join copied_account
    on
        booked_bill.bill = copied_account.bill and booked_bill.day = copied_account.day
        and booked_bill.sub_account is not distinct from copied_account.sub_account

-- Streamed: the month of a bill to store. What has been read replaces what is held, but for the accounts that stay.
select * from fetched_bill
union all by name
select held_bill.* from held_bill
semi join kept_bill_account as kept
    on held_bill.day = kept.day and held_bill.sub_account is not distinct from kept.sub_account

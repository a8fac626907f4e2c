-- Streamed: the month of a bill to store. What has been read replaces what is held, but for the files that stay.
select * from fetched_bill
union all by name
select held_bill.* from held_bill
where
    file in (select kept_bill_file.file from kept_bill_file)
    or day in (select kept_bill_file.day from kept_bill_file)

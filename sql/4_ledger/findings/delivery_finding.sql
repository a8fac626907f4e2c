-- One row is a finding, by day, code and subject, on what is doubtful in the month's bills or may count twice.
with last_run as (
    select coalesce(max(day), (select run_month.month from run_month)) as day from day_policy
),

of_month as (
    select
        code,
        bill as subject,
        string_agg(message, ' ' order by message) as message,
        sum(amount) as amount
    from bill_remark
    group by all
    union all by name
    select
        'bill_rows_not_booked' as code,
        bill as subject,
        format(
            'It has cost from {} to {} on days that have not been run, or that it is not read for.', first_day, last_day
        ) as message,
        billed_cost as amount
    from unbooked_bill
    union all by name
    select
        'bills_overlap' as code,
        least(bill, repeats) || ' and ' || greatest(bill, repeats) as subject,
        format(
            'Both may have the cost of {} from {} to {}. The rows of {} are held out of the ledger.',
            min(concat_ws(' ', provider, sub_account)), min(day), max(day),
            string_agg(distinct bill, ' and ' order by bill)
        ) as message,
        sum(amount) as amount
    from treated_bill
    where repeats is not null
    group by subject
    union all by name
    select
        'bill_not_covering' as code,
        bill || '/' || may_pay_for as subject,
        format(
            'Its rows of {} may be the invoice for {}, whose estimate is charged. They are held out of the ledger.',
            left(array_to_string(list_sort(list(distinct coalesce(line_item, service, provider))), '; '), 300),
            may_pay_for
        ) as message,
        sum(amount) as amount
    from treated_bill
    where may_pay_for is not null and repeats is null
    group by bill, may_pay_for
    union all by name
    select
        'bill_differs' as code,
        bill || '/' || cover as subject,
        format('On the days compared, the bill has {:.2f} and the estimate is {:.2f}.', billed_cost, estimated_cost)
            as message,
        difference as amount
    from cover_balance
    where not agrees(billed_cost, estimated_cost)
    union all by name
    select
        'cover_without_rows' as code,
        bill || '/' || cover as subject,
        'On the days run, no row of the bill matches the cover, so the estimate stands.' as message,
        awaited_cost as amount
    from cover_balance
    anti join treated_bill using (bill, cover)
    where awaited_cost > 0
    union all by name
    select
        'cover_awaits_rows' as code,
        bill || '/' || cover as subject,
        format('From {} on, no row of the bill matches the cover, so the estimate stands.', awaited_from) as message,
        awaited_cost as amount
    from cover_balance
    where awaited_cost > 0 and billed_cost is not null
)

select
    of_month.*,
    last_run.day
from of_month
cross join last_run

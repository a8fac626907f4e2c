-- What is doubtful about the month's bills, or may count twice. One row per day, code and subject.
-- Skipped without bill_delivery.
with last_run as (
    select coalesce(max(day), (select run_month.month from run_month)) as day from day_policy
),

accounts as (
    select
        bill,
        provider,
        sub_account,
        day,
        sum(amount) as amount
    from booked_bill
    group by all
),

-- Estimates that no bill covers, with the names by which a bill may have the same cost.
uncovered as (
    select
        day,
        model as target,
        lower(vendor) as vendor,
        cost
    from external_charge
    anti join day_cover on external_charge.day = day_cover.day and external_charge.model = day_cover.target
    union all
    select
        day,
        node_class as target,
        lower(site) as vendor,
        cost
    from node_price
    anti join day_cover on node_price.day = day_cover.day and node_price.node_class = day_cover.target
    where is_rented
),

sellers as (
    select
        bill,
        day,
        lower(string_agg(distinct concat_ws(' ', provider, issuer, service, line_item), ' ')) as names
    from booked_bill
    group by all
),

of_month as (
    select
        code,
        bill as subject,
        string_agg(message, ' ' order by message) as message
    from bill_remark
    group by all
    union all by name
    select
        'bill_rows_not_booked' as code,
        bill as subject,
        format(
            '{} rows from {} to {} are on days that have not been run, or that the bill is not read for.',
            records, first_day, last_day
        ) as message,
        billed_cost as amount
    from unbooked_bill
    union all by name
    select
        'bills_overlap' as code,
        one.bill || ' and ' || other.bill as subject,
        format(
            'Both have rows of the account {} for the same days, and both are charged.',
            min(concat_ws(' ', one.provider, one.sub_account))
        ) as message,
        sum(least(abs(one.amount), abs(other.amount))) as amount
    from accounts as one
    inner join accounts as other
        on
            one.bill < other.bill and one.day = other.day and one.sub_account is not distinct from other.sub_account
            -- Two customers of one vendor can both have rows without an account.
            and (one.sub_account is not null or (one.amount = other.amount and one.amount <> 0))
    group by one.bill, other.bill
    union all by name
    select
        'bill_not_covering' as code,
        sellers.bill || '/' || uncovered.target as subject,
        format('The bill names the vendor of {}, whose estimate is charged too.', uncovered.target) as message,
        sum(uncovered.cost) as amount
    from uncovered
    inner join sellers on uncovered.day = sellers.day and contains(sellers.names, uncovered.vendor)
    group by sellers.bill, uncovered.target
    union all by name
    select
        if(billed_cost is null, 'cover_without_rows', 'bill_differs') as code,
        bill || '/' || cover as subject,
        if(
            billed_cost is null,
            'On the days run, no row of the bill matches the cover, so the estimate stands.',
            format('On the days compared, the bill has {:.2f} and the estimate is {:.2f}.', billed_cost, estimated_cost)
        ) as message,
        coalesce(difference, estimated_cost) as amount
    from cover_balance
    where abs(coalesce(difference, estimated_cost)) * 20 > estimated_cost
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

-- One row is a day of a bill's account whose cost another bill, or an adjustment, may have too.
-- Of two bills, the one that covers estimates with them is kept, else the one that has more.
with accounts as (
    select
        bill,
        day,
        sub_account,
        -- Azure names a subscription with or without its path, and a spreadsheet drops the zeros that begin an id.
        regexp_replace(lower(sub_account), '^(/?subscriptions/)?0*', '') as account,
        list(distinct coalesce(cloud_of(provider), lower(provider))) as providers,
        list(distinct coalesce(lower(service), '')) as services,
        bool_or(len(covers) > 0) as is_covering,
        sum(amount) as total,
        sum(total) over (partition by bill, day) as day_total
    from booked_bill
    where not is_separate
    group by bill, day, sub_account
),

charged as (
    select coalesce(list(distinct bill), []) as bills from bill_delivery
    where was_charged_whole
),

of_bills as (
    select
        one.bill,
        one.day,
        one.sub_account,
        other.bill as original,
        -- Where an earlier release has charged both and closed, only equal amounts show a copy that is to be refunded.
        not list_has_all(charged.bills, [one.bill, other.bill]) or agrees(
            abs(sum(one.total) over one_account),
            abs(sum(if(one.account = other.account, other.total, one.total)) over one_account)
        ) as is_held
    from accounts as one
    inner join accounts as other on one.bill <> other.bill and one.day = other.day
    cross join charged
    where
        (
            list_has_any(one.providers, other.providers) or list_has_any(one.services, other.services)
            or (one.account = other.account and one.total = other.total)
        )
        and case
            -- An export that names no account can only be known by its amount.
            when one.sub_account is null and other.sub_account is not null
                then one.total <> 0 and one.total = other.day_total
            when
                one.account = other.account
                or (coalesce(one.sub_account, other.sub_account) is null and one.total = other.total and one.total <> 0)
                then (other.is_covering, abs(other.total), one.bill) > (one.is_covering, abs(one.total), other.bill)
        end
    window one_account as (partition by one.bill, one.account, other.bill)
),

invoices as (
    select
        bill,
        arg_max(provider, (amount, provider)) as provider,
        sum(amount) as total
    from booked_bill
    where not is_separate and not is_excluded
    group by bill
),

entered as (
    select
        concat_ws(' ', description, origin) as text,
        sum(cost) as total
    from adjustment
    where for_month is null
    group by all
),

copies as (
    select * from of_bills
    union all
    select
        bill,
        accounts.day,
        accounts.sub_account,
        'adjustments.csv' as original,
        true as is_held
    from invoices
    inner join accounts using (bill)
    inner join entered
        on
            agrees(invoices.total, entered.total)
            and (
                mentions(entered.text, bill) or mentions(entered.text, invoices.provider)
                or cloud_of(entered.text) = cloud_of(invoices.provider)
            )
)

select
    bill,
    day,
    sub_account,
    min(original) as original,
    bool_or(is_held) as is_held
from copies
group by all

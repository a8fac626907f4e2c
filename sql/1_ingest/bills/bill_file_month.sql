-- One row is a month of a file, with its days, and enough hashes to tell whether another file repeats it.
with by_day as (
    select
        month,
        start_day,
        sum(records) as records,
        sum(unreadable_tags) as unreadable_tags,
        md5(concat_ws(' ', sum(records), sum(marks), sum(billed_cost))) as content,
        cast(min(first_mark) as varchar) as opening
    from dated_bill_charge
    group by all
),

totals as (
    select
        month,
        sum(records) as records,
        sum(unreadable_tags) as unreadable_tags,
        list((start_day, left(content, 16), opening) order by start_day) as days
    from by_day
    group by all
),

-- A day has the same sample whether or not the file is timed.
untimed as (
    select
        * exclude (
            starts_at, records, billed_cost, effective_cost, first_start, last_start, last_end, marks, first_mark,
            first_fine_mark, has_fault, billing_account, invoice
        ),
        min(first_fine_mark) as mark
    from bill_cell_group
    group by all
),

marked as (
    select distinct
        start_day,
        mark
    from untimed
),

hours as (
    select
        date_trunc('hour', starts_at) as hour,
        min(first_fine_mark) as mark
    from bill_cell_group
    where starts_at is not null
    group by all
),

sampled as (
    select
        start_day,
        min(mark, sample_size()) as marks
    from marked
    group by all
),

samples as (
    select
        month,
        list((start_day, marks) order by start_day) as samples
    from by_day
    inner join sampled using (start_day)
    group by all
),

-- A local day reaches into the next day of UTC.
touched as (
    select distinct
        month,
        is_short and coalesce(category = 'Usage', false) and is_in_period as is_use,
        unnest([day, if(is_short, within(end_day, day, least(period_last, last_day(month))), day)]) as day
    from dated_bill_charge
),

-- Rows that span days stand for the use only in a file that has no other.
use_day as (
    select
        month,
        day,
        is_short,
        min(first_start) as first_start,
        coalesce(max(last_end), day + interval 1 day) as last_end,
        cast(sum(billed_cost) as double) as cost,
        coalesce(min(starts_at) < max(starts_at), false) as is_timed,
        min(first_start) filter (where last_end < last_start + interval 1 day) as first_hour
    from dated_bill_charge
    where coalesce(category = 'Usage', true) and is_in_period
    group by month, day, is_short
    qualify is_short = bool_or(is_short) over (partition by month)
),

uses as (
    select
        month,
        list((day, first_start, last_end, cost, is_timed, first_hour) order by day) as uses,
        bool_or(is_short) as is_daily
    from use_day
    group by all
),

reach as (
    select
        month,
        list_sort(coalesce(list(distinct day) filter (where is_use), [])) as used_days,
        list_sort(list(distinct day)) as spanned_days
    from touched
    group by all
),

latest as (
    select
        month,
        max(last_end) filter (where is_short and category = 'Usage') as used_until
    from dated_bill_charge
    group by all
),

-- A tax or a purchase starts with the month whenever it is delivered, so it counts only where there is nothing else.
account as (
    select
        month,
        is_short,
        concat_ws(' ', masked(provider), masked(sub_account)) as name,
        min(first_start) as first_start,
        max(last_start) as last_start
    from dated_bill_charge
    group by month, is_short, provider, sub_account
),

timely_account as (
    select * from account
    qualify is_short = bool_or(is_short) over (partition by month)
),

accounts as (
    select
        month,
        list((name, first_start, last_start) order by name, first_start) as accounts
    from timely_account
    group by all
),

-- A mark has the sub-account, so only rows without one need more to tell whose they are.
named as (
    select distinct
        month,
        unnest(['invoice', 'currency', 'billing_account', 'provider']) as kind,
        unnest([invoice, currency] || if(sub_account is null, [billing_account, provider], [])) as name
    from dated_bill_charge
),

origins as (
    select
        month,
        list((kind, left(md5(masked(name)), 12)) order by kind, name) as origins
    from named
    where name is not null
    group by all
)

select
    * replace (coalesce(uses.uses, []) as uses, coalesce(is_daily, true) as is_daily),
    array(
        select (hours.hour, hours.mark) from hours
        where month_of(hours.hour) = totals.month
        order by hours.hour
    ) as hours
from totals
inner join latest using (month)
inner join reach using (month)
inner join accounts using (month)
inner join samples using (month)
inner join origins using (month)
left join uses using (month)

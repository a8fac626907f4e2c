-- What a file says of each billing month: the days that it has, and enough to tell whether another file repeats it.
with by_day as (
    select
        month,
        start_day,
        sum(records) as records,
        sum(unreadable_tags) as unreadable_tags,
        md5(concat_ws(' ', sum(records), sum(marks), sum(billed_cost))) as content,
        cast(min(first_mark) as varchar) as opening
    from bill_charge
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

span as (
    select distinct
        month,
        start_day,
        end_day,
        is_short and coalesce(category = 'Usage', false) as is_use
    from bill_charge
),

touched as (
    select
        month,
        is_use and end_day >= month and start_day <= last_day(month) as is_use,
        cast(
            unnest(generate_series(day_within(start_day, month), day_within(end_day, month), interval 1 day)) as date
        ) as day
    from span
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
    from bill_charge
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
    from bill_charge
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
)

select * from totals
inner join latest using (month)
inner join reach using (month)
inner join accounts using (month)

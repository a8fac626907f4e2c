-- These macros read the cells of a bill. What cannot be read is null, and bill_fault names it.

create macro bill_text(cell) as case when trim(cell) not in ('', 'NULL', 'null') then trim(cell) end;
create macro bill_currency(cell, fallback) as
nullif(regexp_extract(upper(coalesce(bill_text(cell), fallback)), '^[A-Z]{3}$'), '');
-- DuckDB would read 1_000 as a number.
create macro bill_amount(cell) as
case
    when typeof(cell) <> 'VARCHAR' or not contains(cast(cell as varchar), '_') then try_cast(cell as decimal(33, 18))
end;

-- DuckDB would read 5/1/25 as the year 5, and its cast to timestamp ignores a zone. Looking zones up is slow.
create macro written_time(text) as
case
    when text like '2___-%Z' or text like '2___-__-__ __:__:__' then try_cast(text as timestamp)
    when regexp_matches(text, '^\s*[2-9]\d{3}[-/]') then try(make_timestamp(epoch_us(try_cast(text as timestamptz))))
    when regexp_full_match(text, '1\d{12}') then make_timestamp(cast(text as bigint) * 1000)
end;
create macro bill_time(cell) as
case
    when typeof(cell) = 'VARCHAR' then written_time(cast(cell as varchar))
    when cast(cell as timestamp) between timestamp '2000-01-01' and timestamp '9999-12-31 23:59:59'
        then cast(cell as timestamp)
end;

-- East of Greenwich, a month begins up to 14 hours before it does in UTC.
create macro period_day(moment) as greatest(cast(moment as date), month_of(moment + interval 14 hour));
-- A period without a believable end lasts a month. Some vendors write the last day as the end, so only an end on the
-- 1st is exclusive.
create macro period_last_day(first_day, period_end) as
case
    when period_end is null or period_end <= first_day + 1 or period_end > first_day + interval 5 year
        then cast(first_day + interval 1 month as date) - 1
    when dayofmonth(period_day(period_end)) = 1 then period_day(period_end) - 1
    else cast(period_end as date)
end;
create macro within(value, low, high) as least(greatest(value, low), high);

-- Two files are compared by this many of each day's charges.
create macro sample_size() as 32;
-- Marks sort by the time of day, so that a day's smallest are the same while the day grows.
create macro timed_mark(moment, mark) as cast(epoch_us(moment) // 60000000 % 1440 as ubigint) << 52 | mark;

-- FOCUS had more categories before 1.0. One that we do not know keeps its name.
create macro charge_category(text) as
case
    when lower(text) in ('usage', 'unusedreservation', 'unusedsavingsplan') then 'Usage'
    when lower(text) in ('purchase', 'fee') then 'Purchase'
    when lower(text) = 'tax' then 'Tax'
    when lower(text) in ('credit', 'refund') then 'Credit'
    when lower(text) in ('adjustment', 'roundingadjustment') then 'Adjustment'
    else text
end;
create macro says_unused(text) as coalesce(starts_with(lower(trim(text)), 'unused'), false);

-- Tags are a JSON object, or Google's list of keys and values. Azure's older exports leave out the braces.
create macro tag_entries(text) as
case
    when starts_with(text, '[')
        then
            list_transform(
                try(from_json_strict(text, '["MAP(VARCHAR, VARCHAR)"]')),
                lambda tag: { 'key': coalesce(tag['Key'], tag['key']), 'value': coalesce(tag['Value'], tag['value']) }
            )
    else
        try(map_entries(from_json_strict(
            if(starts_with(text, '"'), '{' || text || '}', text), '"MAP(VARCHAR, VARCHAR)"'
        )))
end;
create macro plain_tag_key(key) as regexp_replace(lower(key), '^(resourcetags/)?(user[:/])?', '');

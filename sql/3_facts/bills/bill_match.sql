-- One row pairs a bill's row with a team rule, a cover or a `separate` selector of which every key matches it.
-- Vendors spell one name in several cases, so case is ignored.
with conditions as (
    select
        selector_key.* replace (list_transform(selector_key.globs, lambda pattern: lower(pattern)) as globs),
        count(*) over (partition by selector_id) as key_count
    from selector_key
    inner join selector using (selector_id)
    where selector.subject = 'bill'
),

answers as (
    select
        bill_entry.entry_id,
        conditions.selector_id,
        conditions.key_count,
        conditions.globs,
        case conditions.field
            when 'bill' then [bill_entry.bill]
            when 'provider' then [bill_entry.provider]
            when 'service' then [bill_entry.service]
            when 'sub_account' then [bill_entry.sub_account, bill_entry.sub_account_name]
            when 'category' then [bill_entry.category]
            when 'resource' then [bill_entry.resource]
            when 'line_item' then [bill_entry.line_item]
            else [bill_entry.tags[conditions.label_key]]
        end as texts
    from bill_entry
    cross join conditions
),

matched as (
    select
        entry_id,
        selector_id
    from answers
    where matches_any(list_transform(texts, lambda text: nfc_normalize(lower(text))), globs)
    group by entry_id, selector_id, key_count
    having count(*) = key_count
)

select
    matched.entry_id,
    selector_id,
    selector.purpose,
    selector.target,
    selector.place
from matched
inner join selector using (selector_id)

-- One row sums a file's charges that differ only in unwanted tags. Its cells are parsed, and not yet masked.
with recent as (
    select max(start_day) - 1 as since from bill_cell_group
    where is_short
),

tagged as (
    select
        grouped.* exclude (
            allocated_tags, tags, labels, vendor_tags, project_labels, records, billed_cost, effective_cost,
            first_start, last_start, last_end, marks, first_mark, first_fine_mark, has_fault, starts_at,
            billing_account, invoice
        ),
        -- The next export of the latest hours begins within the last days, so only those are kept by the hour.
        if(start_day >= (select recent.since from recent), grouped.starts_at, null) as starts_at,
        bill_tag_set.tags,
        sum(records) as records,
        sum(billed_cost) as billed_cost,
        sum(effective_cost) as effective_cost,
        min(first_start) as first_start,
        max(last_start) as last_start,
        max(last_end) as last_end,
        min(billing_account) as billing_account,
        min(invoice) as invoice,
        sum(marks) as marks,
        min(first_mark) as first_mark,
        bool_or(has_fault) as has_fault,
        sum(if(is_unreadable, records, 0)) as unreadable_tags
    from bill_cell_group as grouped
    left join bill_tag_set on [allocated_tags, grouped.tags, labels, vendor_tags, project_labels] = bill_tag_set.cells
    group by all
)

select
    period_day(bill_time(period_start)) as period_first,
    period_last_day(period_first, bill_time(period_end)) as period_last,
    start_day,
    -- Ends are exclusive.
    greatest(cast(last_end - interval 1 microsecond as date), start_day) as end_day,
    is_short,
    starts_at,
    coalesce(bill_text(tagged.provider), bill_file.provider) as provider,
    bill_text(issuer) as issuer,
    bill_text(service) as service,
    bill_text(service_category) as service_category,
    bill_text(sub_account) as sub_account,
    bill_text(sub_account_name) as sub_account_name,
    charge_category(bill_text(category)) as category,
    bill_text(kept_resource) as resource,
    bill_text(line_item) as line_item,
    says_unused(commitment_status) or says_unused(reservation_status)
    or says_unused(subcategory) or says_unused(category) as is_unused,
    tags,
    bill_currency(tagged.currency, bill_file.currency) as currency,
    billed_cost,
    effective_cost,
    records,
    file,
    first_start,
    last_start,
    last_end,
    bill_text(billing_account) as billing_account,
    bill_text(invoice) as invoice,
    marks,
    first_mark,
    unreadable_tags,
    -- LiteLLM's FOCUS export has this account type, and no vendor's bill does.
    coalesce(account_type = 'API Key', false) as is_from_litellm,
    has_fault or period_first is null or start_day is null
    or bill_currency(tagged.currency, bill_file.currency) is null as has_fault
from tagged
cross join bill_file

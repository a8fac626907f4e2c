-- One row sums a file's rows that have the same cells, as written, and whose charge starts on the same day.
-- This is the only pass over all rows, so whatever can wait is left to the relations that read it.
with parsed as (
    select
        *,
        bill_time(charge_start) as started_at,
        bill_time(charge_end) as ended_at,
        bill_amount(billed) as billed_cost,
        bill_amount(effective) as effective_cost
    from bill_cell
),

measured as (
    select
        *,
        -- A local day can have 25 hours.
        coalesce(epoch_us(ended_at) - epoch_us(started_at) <= 25 * 3600e6, true) as is_short,
        -- Files are compared by a mark, which is a hash of what is charged for and when. The fine mark also tells the
        -- parts of a split bill apart.
        hash(started_at, sub_account, service, category, resource) >> 12 as mark,
        hash(mark, sku, region, coalesce(bill_text(resource), allocated_tags, tags, labels)) >> 12 as fine_mark
    from parsed
)

select
    file,
    period_start,
    period_end,
    cast(started_at as date) as start_day,
    is_short,
    if(is_short and (select bill_file.is_timed from bill_file), started_at, null) as starts_at,
    if(is_short, null, started_at) as long_start,
    if(is_short, null, ended_at) as long_end,
    provider,
    issuer,
    service,
    service_category,
    account_type,
    sub_account,
    sub_account_name,
    category,
    subcategory,
    commitment_status,
    reservation_status,
    currency,
    kept_resource,
    line_item,
    allocated_tags,
    tags,
    labels,
    vendor_tags,
    project_labels,
    count(*) as records,
    sum(billed_cost) as billed_cost,
    sum(effective_cost) as effective_cost,
    min(started_at) as first_start,
    max(started_at) as last_start,
    max(ended_at) as last_end,
    min(billing_account) as billing_account,
    min(invoice) as invoice,
    sum(mark) as marks,
    min(timed_mark(started_at, mark)) as first_mark,
    min(timed_mark(started_at, fine_mark)) as first_fine_mark,
    bool_or(
        measured.billed_cost is null or measured.effective_cost is null
        or case when ended_at is null then bill_text(cast(charge_end as varchar)) is not null else false end
    ) as has_fault
from measured
group by all

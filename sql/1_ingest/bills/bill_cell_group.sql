-- A file's rows, summed by their cells as written and by the day on which their charge starts.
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
        -- What is charged for and when, by which files are compared.
        hash(started_at, sub_account, service, category, resource) >> 12 as mark
    from parsed
)

select
    period_start,
    cast(started_at as date) as start_day,
    is_short,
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
    sum(mark) as marks,
    min(cast(epoch_us(started_at) // 60000000 % 1440 as ubigint) << 52 | mark) as first_mark,
    bool_or(
        measured.billed_cost is null or measured.effective_cost is null
        or case when ended_at is null then bill_text(cast(charge_end as varchar)) is not null else false end
    ) as has_fault
from measured
group by all

-- Streamed: One row is a file's charge as it is stored, with its month.
select
    month,
    day,
    masked(provider) as provider,
    masked(coalesce(issuer, provider)) as issuer,
    masked(service) as service,
    masked(service_category) as service_category,
    masked(sub_account) as sub_account,
    masked(sub_account_name) as sub_account_name,
    masked(category) as category,
    masked(resource) as resource,
    masked(line_item) as line_item,
    is_unused,
    -- A correction for another month is for none of this one's days, so it is kept apart from their use.
    not is_short or (not is_in_period and coalesce(category = 'Usage', true)) as spans_days,
    tags,
    currency,
    sum(billed_cost) as billed_cost,
    sum(effective_cost) as effective_cost,
    cast(sum(records) as bigint) as records,
    file,
    starts_at,
    false as is_aside
from dated_bill_charge
group by all

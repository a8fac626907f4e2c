-- One row counts all the records of a gateway's log that had one outcome on a day.
with records as (
    select * from matched_request
    union all by name
    select * replace (exact(spend) as spend) from gateway_tally
    where outcome is not null
)

select
    run_day.day,
    records.gateway,
    records.outcome,
    cast(sum(records.requests) as bigint) as requests,
    cast(sum(records.input_tokens) as bigint) as input_tokens,
    cast(sum(records.output_tokens) as bigint) as output_tokens,
    as_money(sum(records.spend)) as spend
from records
cross join run_day
group by all

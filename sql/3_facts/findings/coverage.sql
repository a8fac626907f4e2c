-- One row says how much of a day a source saw.
with sources as (
    select * exclude (measures_gpus) from cluster_coverage
    union all
    -- A log has no heartbeat: an hour without requests may just be quiet.
    select
        'gateway' as kind,
        gateway as name,
        hours_seen,
        (
            select coalesce(sum(request_group.requests), 0) from request_group
            where request_group.gateway = gateway_source.gateway
        ) as records
    from gateway_source
    union all
    select
        'bill' as kind,
        bill as name,
        hours_seen,
        (
            select coalesce(sum(stored_bill.records), 0) from stored_bill
            where stored_bill.bill = bill_source.bill
        ) as records
    from bill_source
    union all
    select
        'meter' as kind,
        service as name,
        hours_seen,
        records
    from service_day
)

select
    run_day.day,
    sources.kind || '/' || sources.name as source,
    sources.kind,
    sources.name,
    case sources.hours_seen when 24 then 'complete' when 0 then 'missing' else 'partial' end as status,
    cast(if(sources.hours_seen > 0, greatest(floor(sources.hours_seen), 1), 0) as bigint) as hours_seen,
    sources.hours_seen / 24 as share_seen,
    cast(sources.records as bigint) as records
from sources
cross join run_day

-- One row is a finding on a gap in a gateway's log, or on what had to be left out or guessed in reading it.
with remarks as (
    select
        *,
        input_tokens + output_tokens as tokens
    from gateway_tally
    where code is not null
    union all by name
    select
        *,
        'copies_uncertain' as code
    from uncertain_copy
),

tallied as (
    select
        gateway,
        code,
        max(statuses) as statuses,
        cast(sum(requests) as bigint) as requests,
        cast(sum(tokens) as bigint) as tokens,
        nullif(exact_sum(spend), 0) as spend
    from remarks
    group by all
)

select
    'gateway_logs_missing' as code,
    gateway as subject,
    'The gateway has no log for the day. Its external spend is unknown.' as message
from gateway_source
where not is_present
union all by name
select
    'gateway_quiet' as code,
    gateway as subject,
    'The log covers the day and holds no counted request.' as message
from gateway_source
anti join counted_request using (gateway)
where is_present
union all by name
select
    'malformed_lines' as code,
    gateway_source.gateway as subject,
    format('{} records could not be read and were left out: {}.', malformed_lines, malformed_places) as message,
    tallied.spend
from gateway_source
left join tallied on gateway_source.gateway = tallied.gateway and tallied.code = 'malformed_lines'
where malformed_lines > 0
union all by name
select
    'field_never_found' as code,
    gateway as subject,
    format('No request has the mapped field {}.', unfound_fields) as message
from gateway_source
where unfound_fields <> ''
union all by name
select
    code,
    gateway as subject,
    format('{} records with {} tokens ', requests, tokens) || case code
        when 'requests_misfiled' then 'belong to days that were not stored when this one was read.'
        when 'copies_uncertain' then 'were taken for copies, and may be requests of their own. They are not charged.'
        when 'request_ids_reused' then 'have the id and the start of another request. Each is counted.'
        when 'status_unknown' then concat('have an unknown status', ': ' || statuses, '.')
    end as message,
    spend
from tallied
where code <> 'malformed_lines'

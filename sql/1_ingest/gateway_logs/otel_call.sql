-- Streamed: One row is an OTLP span, with its attributes as one flat object.
with resources as (
    select
        file,
        line,
        unnest(json_extract(record, '$.resourceSpans[*]')) as resource
    from plain_call
),

scopes as (
    select
        file,
        line,
        json_extract(resource, '$.resource.attributes[*]') as resource_attributes,
        unnest(json_extract(resource, '$.scopeSpans[*]')) as scope
    from resources
),

spans as (
    select
        file,
        line,
        resource_attributes,
        json_extract_string(scope, '/scope/name') as scope_name,
        unnest(json_extract(scope, '$.spans[*]')) as span
    from scopes
),

flattened as (
    select
        file,
        line,
        span,
        scope_name,
        json_extract_string(span, '/traceId') as trace,
        -- Of two equal keys the first is found, so the span's attributes lead.
        '{' || coalesce(array_to_string(list_transform(
            list_concat(json_extract(span, '$.attributes[*]'), resource_attributes),
            lambda pair: json_extract(pair, '/key') || ':' || json_extract(pair, '$.value.*')[1]
        ), ','), '') || '}' as attributes
    from spans
)

select
    file,
    line,
    json_merge_patch(attributes, json_object(
        'span.id', trace || '/' || json_extract_string(span, '/spanId'),
        'span.parent', trace || '/' || nullif(json_extract_string(span, '/parentSpanId'), ''),
        'span.trace', trace,
        'startTimeUnixNano', json_extract_string(span, '/startTimeUnixNano'),
        'endTimeUnixNano', json_extract_string(span, '/endTimeUnixNano'),
        'span.status', if(json_extract_string(span, '/status/code') in ('2', 'STATUS_CODE_ERROR'), 'error', 'ok'),
        'span.reporter', concat(json_extract_string(attributes, '/service.name'), '/', scope_name)
    )) as record
from flattened
union all
select
    file,
    line,
    null as record
from plain_call
where record is null or not json_exists(record, '/resourceSpans')

-- One row sums a caller's requests that have the same values of the dimensions. It is apart from request_group, so that
-- a dimension can change no amount and makes no rule match more rows. Skipped without request_dimension.
with grouped as (
    select
        caller_key(read_request) as caller_key,
        read_request.tags,
        read_request.key_alias,
        read_request.user_id,
        count(*) as requests,
        coalesce(sum(read_request.input_tokens), 0) as input_sum,
        sum(read_request.cached_count) as cached_sum,
        coalesce(sum(read_request.output_tokens), 0) as output_sum,
        coalesce(sum(read_request.whole_spend) + sum(read_request.part_spend), 0) as spend_sum,
        coalesce(sum(read_request.duration_ms), 0) as duration_sum,
        coalesce(sum(read_request.audio_ms), 0) as audio_sum,
        coalesce(sum(read_request.images), 0) as image_sum
    from read_request
    group by all
),

details as (
    select distinct
        hash(tags, key_alias, user_id) as details_key,
        tags,
        key_alias,
        user_id
    from grouped
),

listed as (
    select
        *,
        tag_list(tags) as all_tags
    from details
),

valued as (
    select
        listed.details_key,
        list_transform(list_zip(usage_day.tag_prefixes, usage_day.request_fields), lambda one: nfc_normalize(coalesce(
            tag_value(listed.all_tags, one[1]),
            case one[2] when 'key_alias' then listed.key_alias when 'user' then listed.user_id end,
            '__none__'
        ))) as dimension_values,
        hash(dimension_values) as values_key
    from listed
    cross join usage_day
)

select
    grouped.caller_key,
    any_value(valued.dimension_values) as dimension_values,
    cast(sum(grouped.requests) as bigint) as requests,
    cast(sum(grouped.input_sum) as bigint) as input_tokens,
    cast(sum(grouped.cached_sum) as bigint) as cached_tokens,
    cast(sum(grouped.output_sum) as bigint) as output_tokens,
    exact(sum(grouped.spend_sum)) as spend,
    as_quantity(sum(grouped.duration_sum) * 0.001) as duration,
    as_quantity(sum(grouped.audio_sum) * 0.001) as audio_seconds,
    cast(sum(grouped.image_sum) as bigint) as images
from grouped
inner join valued on hash(grouped.tags, grouped.key_alias, grouped.user_id) = valued.details_key
group by grouped.caller_key, valued.values_key

-- These macros read the fields of a gateway's log.

create macro litellm_columns(metadata_type) as {
    'request_id': 'VARCHAR', 'id': 'VARCHAR', 'startTime': 'VARCHAR', 'status': 'VARCHAR', 'cache_hit': 'VARCHAR',
    'team_id': 'VARCHAR', 'request_tags': 'VARCHAR', 'model': 'VARCHAR', 'model_id': 'VARCHAR', 'api_base': 'VARCHAR',
    'prompt_tokens': 'VARCHAR', 'completion_tokens': 'VARCHAR', 'spend': 'VARCHAR', 'response_cost': 'VARCHAR',
    'call_type': 'VARCHAR', 'user': 'VARCHAR', 'error_information': 'STRUCT(error_code VARCHAR)',
    'endTime': 'VARCHAR', 'metadata': metadata_type
};
create macro litellm_metadata() as 'STRUCT(
    user_api_key_team_id VARCHAR,
    user_api_key_team_alias VARCHAR,
    user_api_key_alias VARCHAR,
    user_api_key_user_id VARCHAR,
    internal_call_origin VARCHAR,
    error_information STRUCT(error_code VARCHAR),
    usage_object STRUCT(
        prompt_tokens_details STRUCT(cached_tokens VARCHAR), completion_tokens_details STRUCT(reasoning_tokens VARCHAR),
        seconds VARCHAR, output_image_count VARCHAR
    ),
    additional_usage_values STRUCT(cache_read_input_tokens VARCHAR)
)';
-- Envoy writes - for what is not set, and Kong UNSPECIFIED for a model that the request did not name.
create macro first_set(texts) as list_filter(texts, lambda text: text not in ('', '-', 'UNSPECIFIED'))[1];
create macro mapped(found, field) as first_set(list_select(found, getvariable('positions')[field]));
-- A time is text, or Unix time in seconds, milliseconds, microseconds or nanoseconds.
create macro log_time(text) as
case
    when text like '____-%' then try(make_timestamp(epoch_us(try_cast(text as timestamptz))))
    when try_cast(text as double) = 0 then make_timestamp(0)
    when try_cast(text as double) between 1e9 and 1e10 then make_timestamp(cast(cast(text as double) * 1e6 as bigint))
    when try_cast(text as double) between 1e12 and 1e13 then make_timestamp(cast(cast(text as double) * 1e3 as bigint))
    when try_cast(text as bigint) between 1e15 and 1e16 then make_timestamp(cast(text as bigint))
    when try_cast(text as bigint) >= 1e18 then make_timestamp(cast(text as bigint) // 1000)
    -- JavaScript, HTTP and web servers' access logs write times in these ways.
    else make_timestamp(epoch_us(try_strptime(
        regexp_replace(split_part(text, ' (', 1), ' (GMT|UTC)$', ' +0000'),
        ['%a %b %d %Y %H:%M:%S GMT%z', '%a %b %d %Y %H:%M:%S %z', '%a, %d %b %Y %H:%M:%S %z', '%d/%b/%Y:%H:%M:%S %z']
    )))
end;
-- Only the host and the port are kept, as the rest of an address can hold a key. Few addresses need the slow pattern.
create macro authority_of(url) as if(url like '%://%', split_part(url, '/', 3), split_part(url, '/', 1));
create macro host_of(url) as
lower(if(
    contains(url, '@') or contains(url, '?') or contains(url, '#'),
    regexp_extract(authority_of(url), '^(?:[^?#]*@)?([^?#]*)', 1),
    authority_of(url)
));
create macro is_bad_amount(text, amount, most) as text <> '' and coalesce(amount not between 0 and most, true);
-- A quantity that cannot be right is unknown. The call counts all the same.
create macro plausible(amount, most) as case when amount > 0 and amount <= most then amount end;
-- LiteLLM's table rounds times to milliseconds and its files do not, so copies are compared at that grain.
create macro copy_time(started_at) as (epoch_us(started_at) + 500) // 1000;
-- Spreadsheets round long numbers to 15 digits, and programs print a missing id as a word.
create macro is_useless_id(id) as
case
    when strlen(id) > 32 then id = '00000000-0000-0000-0000-000000000000'
    else regexp_full_match(id, '(?i)\d([.,]\d+)?e\+\d+|\d{15}0+|none|null|nil|nan|n/a|undefined|unknown|-|0+|#.*[!?]')
end;
-- Requests are numbered if they share an id and a start or, without an id, a start and token counts.
create macro numbered_key(request_key, has_id, n) as
case when has_id and n = 1 then request_key else text_key(concat(request_key, '/', n)) end;
-- A request that is read anew keeps its start, or its id and minute.
create macro request_links(request_key, copy_ms) as [hash(copy_ms), hash(request_key, copy_ms // 60000)];
create macro masked_if_among(text, private_texts) as if(list_contains(private_texts, text), mask_of(text), text);
-- A key's alias and a user are kept only if a dimension names that field.
create macro masked_detail(field, text) as
case
    when not list_contains(getvariable('detail_fields'), field) then null
    when is_private(text) or holds_hash(text) then mask_of(text)
    else text
end;
-- A private tag that begins with a dimension's prefix keeps that, and the rest is masked. Any other becomes null.
create macro masked_tag(tag) as
list_transform(
    list_filter(getvariable('tag_prefixes'), lambda prefix: starts_with(tag, prefix))[:1],
    lambda prefix: prefix || mask_of(substr(tag, length(prefix) + 1))
)[1];
create macro is_blank(record) as case
    when starts_with(record, '{') then false else regexp_full_match(record, '\s*')
end;

-- Reading and masking the fields of a gateway's log.

create macro litellm_columns(metadata_type) as {
    'request_id': 'VARCHAR', 'id': 'VARCHAR', 'startTime': 'VARCHAR', 'status': 'VARCHAR', 'cache_hit': 'VARCHAR',
    'team_id': 'VARCHAR', 'request_tags': 'VARCHAR', 'model': 'VARCHAR', 'model_id': 'VARCHAR', 'api_base': 'VARCHAR',
    'prompt_tokens': 'VARCHAR', 'completion_tokens': 'VARCHAR', 'spend': 'VARCHAR', 'response_cost': 'VARCHAR',
    'metadata': metadata_type
};
create macro litellm_metadata() as 'STRUCT(
    user_api_key_team_id VARCHAR,
    user_api_key_team_alias VARCHAR,
    usage_object STRUCT(
        prompt_tokens_details STRUCT(cached_tokens VARCHAR), completion_tokens_details STRUCT(reasoning_tokens VARCHAR)
    ),
    additional_usage_values STRUCT(cache_read_input_tokens VARCHAR)
)';
-- The same value as md5_number_lower, in a fifth of the time.
create macro text_key(text) as cast(md5_number(text) >> 64 as ubigint);
create macro is_private(text) as
case
    when contains(text, '@') or contains(text, '%40') then regexp_matches(text, '[^\s@](@|%40)[^\s@]+\.[A-Za-z]{2,}')
    else false
end
or case
    when
        contains(text, 'sk-') or contains(text, 'earer ')
        then regexp_matches(text, '\bsk-[\w-]*[A-Z0-9][\w-]{5,}|\b[Bb]earer \S')
    else false
end;
create macro masked(text) as case when is_private(text) then 'masked-' || left(sha256(text), 12) else text end;
create macro first_set(texts) as list_filter(texts, lambda text: text <> '')[1];
create macro mapped(found, field) as first_set(list_select(found, getvariable('positions')[field]));
-- Text, or Unix time in seconds, milliseconds, microseconds or nanoseconds.
create macro log_time(text) as
case
    when text like '____-%' then try(make_timestamp(epoch_us(try_cast(text as timestamptz))))
    when try_cast(text as double) between 1e9 and 1e10 then make_timestamp(cast(cast(text as double) * 1e6 as bigint))
    when try_cast(text as double) between 1e12 and 1e13 then make_timestamp(cast(cast(text as double) * 1e3 as bigint))
    when try_cast(text as bigint) between 1e15 and 1e16 then make_timestamp(cast(text as bigint))
    when try_cast(text as bigint) >= 1e18 then make_timestamp(cast(text as bigint) // 1000)
end;
-- Host and port only, as the rest of an address can hold a key. A regular expression here would cost seconds a night.
create macro authority_of(url) as split_part(split_part(url, '/', if(url like '%://%', 3, 1)), '?', 1);
create macro host_of(url) as lower(if(contains(url, '@'), split_part(authority_of(url), '@', -1), authority_of(url)));
create macro is_bad_amount(text, amount, most) as text <> '' and coalesce(amount not between 0 and most, true);
-- LiteLLM's table rounds times to milliseconds and its files do not, so copies are compared at that grain.
create macro copy_time(started_at) as (epoch_us(started_at) + 500) // 1000;
create macro is_blank(record) as case
    when starts_with(record, '{') then false else regexp_full_match(record, '\s*')
end;

-- Conversions and small rules that several relations share.

-- Sums of doubles vary with thread order, so whatever is summed becomes a decimal first.
create macro exact(x) as cast(x as decimal(28, 12));
create macro exact_sum(x) as cast(sum(exact(x)) as double);

-- A price has 12 places and a quantity 6, so their product is exact in the 18 places of money.
create macro as_price(x) as cast(x as decimal(24, 12));
create macro as_quantity(x) as cast(x as decimal(20, 6));
create macro as_money(x) as cast(exact(x) as decimal(38, 18));
create macro priced(quantity, unit_price) as cast(as_quantity(quantity) * as_price(unit_price) as decimal(38, 18));
create macro millions(tokens) as as_quantity(cast(tokens as decimal(20, 0)) * 0.000001);
create macro per_million(cost, tokens) as as_price(cast(cost as double) * 1e6 / nullif(tokens, 0));
create macro is_dust(amount) as abs(amount) < 0.000000001;
create macro gib(bytes) as bytes / 1073741824;
create macro hour_of(ms) as ms // 3600000 * 3600000;
create macro ms_to_hours(ms) as ms / 3600000;
create macro overlap_ms(from_a, to_a, from_b, to_b) as greatest(least(to_a, to_b) - greatest(from_a, from_b), 0);
create macro month_of(day) as cast(date_trunc('month', day) as date);
create macro days_in_month(day) as dayofmonth(last_day(day));

-- One taker's part of an amount. Each gets the difference of two running shares, so the parts add up exactly.
create macro running_share(amount, weight_so_far, total_weight) as
case
    when weight_so_far = total_weight then amount
    else as_money(cast(amount as double) * (weight_so_far / total_weight))
end;
create macro portion(amount, weight, weight_so_far, total_weight) as
running_share(amount, weight_so_far, total_weight) - running_share(amount, weight_so_far - weight, total_weight);

create macro label_value(labels, name) as nullif(json_extract_string(labels, '/' || name), '');
-- Older OpenCost builds and Kubecost prefix the keys of node labels.
create macro node_label(labels, name) as coalesce(label_value(labels, name), label_value(labels, 'label_' || name));
-- Prometheus renames a label that clashes with one of the scraped pod's own.
create macro exported_label(labels, name) as
coalesce(label_value(labels, 'exported_' || name), label_value(labels, name));
create macro pod_label(labels, namespace_labels, name) as
coalesce(nullif(trim(label_value(labels, name)), ''), label_value(namespace_labels, name));
create macro pod_key(cluster, namespace, controller, pod, labels, namespace_labels) as
hash(concat_ws(' ', cluster, namespace, coalesce(controller, split_part(pod, ' ', 1)), labels, namespace_labels));

create macro matches(text, globs) as
coalesce(list_bool_or(list_transform(globs, lambda pattern: text glob pattern)), false);
create macro matches_any(texts, globs) as
coalesce(list_bool_or(list_transform(texts, lambda candidate: matches(candidate, globs))), false);

create macro clean_name(name) as nullif(lower(regexp_replace(name, '^[\s\pZ]+|[\s\pZ]+$', '', 'g')), '');
-- Nobody can pose as a pseudo-team.
create macro team_name(name, aliases) as
case
    when clean_name(name) is null or clean_name(name) in ('__idle__', '__unobserved__') then '__unowned__'
    else coalesce(aliases[clean_name(name)], clean_name(name))
end;
create macro listed_team(team, only_teams) as
case when only_teams is null or list_contains(only_teams, team) then team else '__unowned__' end;

-- The share of a card that a MIG profile takes; 1 without a profile. Only the number before "g" is reliable.
create macro card_fraction(profile, gpu_model) as
coalesce(
    try_cast(regexp_extract(profile, '(?:^|[^0-9])([1-7])g[._]', 1) as integer)
    / case when regexp_matches(coalesce(gpu_model, ''), '(?i)\bA30\b') then 4 else 7 end,
    1
);

-- Gateway logs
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
create macro tag_list(tags) as
coalesce(try(from_json(tags, '["VARCHAR"]')), list_transform(string_split(tags, ','), lambda tag: trim(tag)));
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

-- Conversions and small rules that several topics share.

-- Sums of doubles vary with thread order, so whatever is summed becomes a decimal first.
create macro exact(x) as cast(x as decimal(28, 12));
create macro exact_sum(x) as cast(sum(exact(x)) as double);

-- A price has 12 places and a quantity 6, so their product is exact in the 18 places of money.
create macro as_price(x) as cast(x as decimal(24, 12));
create macro as_quantity(x) as cast(x as decimal(20, 6));
create macro as_money(x) as cast(exact(x) as decimal(38, 18));
create macro priced(quantity, unit_price) as cast(as_quantity(quantity) * as_price(unit_price) as decimal(38, 18));
-- A bill in our own currency keeps all 18 places.
create macro converted(amount, rate) as
if(rate = 1, amount, cast(cast(amount as decimal(38, 12)) * rate as decimal(38, 18)));
create macro millions(tokens) as as_quantity(cast(tokens as decimal(20, 0)) * 0.000001);
-- A rate that is only shown is unknown if it does not fit, as for a few tokens in a currency of small units.
create macro as_rate(x) as try_cast(x as decimal(24, 12));
create macro highest_price() as 9e11;
create macro per_million(cost, tokens) as as_rate(cast(cost as double) * 1e6 / nullif(tokens, 0));
create macro is_dust(amount) as abs(amount) < 0.000000001;
create macro gib(bytes) as bytes / 1073741824;
create macro hour_of(ms) as ms // 3600000 * 3600000;
create macro ms_to_hours(ms) as ms / 3600000;
create macro overlap_ms(from_a, to_a, from_b, to_b) as greatest(least(to_a, to_b) - greatest(from_a, from_b), 0);
-- A source that misses no more than two minutes of an hour, as between two scrapes, has seen it.
create macro seen_share(ms) as if(ms >= 3480000, 1, ms_to_hours(greatest(ms, 0)));
-- Orders hours by their distance from one. Of two that are as near, the earlier comes first.
create macro nearness(hour_ms, to_hour_ms) as 2 * abs(hour_ms - to_hour_ms) + if(hour_ms > to_hour_ms, 1, 0);
-- The wording that fits a row of cluster_scheduler. Where a cluster has both, a job is known by its number.
create macro is_batch_job(has_pods, has_jobs, workload) as
coalesce(has_jobs and (not has_pods or regexp_full_match(workload, '[0-9_+]+')), false);
-- The tasks of an array, and the parts of a heterogeneous job, have this id in common.
create macro array_id(job) as regexp_extract(job, '^\d+');

-- Today ends with its last finished hour. These take a row that has `day` and `finished_hours`.
create macro day_share(run) as run.finished_hours / 24;
create macro day_end_ms(run) as epoch_ms(run.day) + run.finished_hours * 3600000;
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

-- A source writes absent labels as null or as {}.
create macro is_empty(labels) as
case when strlen(labels) > 16 then false else coalesce(regexp_full_match(labels, 'null|\{\s*\}'), true) end;
create macro label_value(labels, name) as nullif(json_extract_string(labels, '/' || name), '');
-- Older OpenCost builds and Kubecost prefix the keys of node labels.
create macro node_label(labels, name) as coalesce(label_value(labels, name), label_value(labels, 'label_' || name));
-- Prometheus renames a label that clashes with one of the scraped pod's own.
create macro exported_label(labels, name) as
coalesce(label_value(labels, 'exported_' || name), label_value(labels, name));
-- kube-state-metrics writes the key costCenter as cost_center.
create macro spelled_label(labels, name) as
coalesce(
    label_value(labels, name),
    case
        when name <> lower(name)
            then label_value(labels, lower(regexp_replace(name, '([a-z0-9])([A-Z])', '\1_\2', 'g')))
    end
);
create macro pod_label(labels, namespace_labels, name) as
coalesce(nullif(trim(spelled_label(labels, name)), ''), spelled_label(namespace_labels, name));
create macro pod_key(cluster, namespace, controller, pod, labels, namespace_labels) as
hash(concat_ws(' ', cluster, namespace, coalesce(controller, split_part(pod, ' ', 1)), labels, namespace_labels));

create macro matches(text, globs) as
coalesce(list_bool_or(list_transform(globs, lambda pattern: text glob pattern)), false);
create macro matches_any(texts, globs) as
coalesce(list_bool_or(list_transform(texts, lambda candidate: matches(candidate, globs))), false);

-- Unicode can spell one name in two ways: é as one character, or as e and an accent.
create macro clean_name(name) as
nullif(nfc_normalize(lower(regexp_replace(name, '^[\s\pZ]+|[\s\pZ]+$', '', 'g'))), '');
-- What no team's use has caused. __unowned__ is use, whose team is not known.
create macro is_pseudo_team(team) as team in ('__idle__', '__unobserved__', '__recovery__', '__waived__');
-- A service is priced like a node in no cluster, with a resource of its own.
create macro is_service(resource) as coalesce(starts_with(resource, 'service/'), false);
-- The kinds of charge that bring their own values of the dimensions.
create macro is_own_use(tags_follow) as tags_follow in ('pods', 'runs', 'requests', 'bills');
-- Nobody can pose as a pseudo-team.
create macro team_name(name, aliases) as
case
    when clean_name(name) is null or is_pseudo_team(clean_name(name)) then '__unowned__'
    else coalesce(aliases[clean_name(name)], clean_name(name))
end;
create macro listed_team(team, only_teams) as
case when only_teams is null or list_contains(only_teams, team) then team else '__unowned__' end;

-- What divides a model's serving cost. Cached tokens are a part of input tokens.
create macro weighted_tokens(tokens, model) as
(tokens.input_tokens - tokens.cached_tokens) * model.input_weight
+ tokens.cached_tokens * model.cached_weight + tokens.output_tokens * model.output_weight;
-- What calls without tokens cost is no part of a cost per token.
create macro cost_of_tokens(calls) as if(calls.input_tokens + calls.output_tokens > 0, calls.cost, null);
-- The sum of those of two amounts that are known.
create macro known_sum(one, other) as coalesce(one + other, one, other);
-- An engine works on a call that timed out, and the gateway logs no tokens for it.
create macro timeouts_text(calls) as
if(calls > 0, format(' A likely cause: {} of its calls timed out, and the engine may have worked on them.', calls), '');

create macro tag_list(tags) as
coalesce(try(from_json(tags, '["VARCHAR"]')), list_transform(string_split(tags, ','), lambda tag: trim(tag)));

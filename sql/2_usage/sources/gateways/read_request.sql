-- Streamed: One row is a stored request, ready to be summed. Cached tokens are a part of input tokens.
select
    stored_request.* exclude (cached_tokens, spend) replace (
        if(report_id_of(gateway, request_key, started_at) in (select report_id from restated_report), 'copy', outcome)
            as outcome,
        coalesce(team_id, inherited_id) as team_id,
        coalesce(team_alias, inherited_alias) as team_alias
    ),
    if((select usage_day.has_tag_rules from usage_day), plain_tags, null) as rule_tags,
    coalesce(spend > 0, false) as has_spend,
    coalesce(output_tokens > 0, false) as has_output,
    cached_tokens is not null as has_cached_count,
    least(coalesce(cached_tokens, 0), coalesce(input_tokens, 0)) as cached_count,
    cast(audio_seconds * 1000 as bigint) as audio_ms,
    -- Spend is split in two parts, as a cast to a narrow decimal is many times faster.
    cast(floor(spend) as bigint) as whole_spend,
    cast(spend - floor(spend) as decimal(14, 12)) as part_spend
from stored_request
left join inherited_team on report_id_of(gateway, request_key, started_at) = inherited_team.report_id

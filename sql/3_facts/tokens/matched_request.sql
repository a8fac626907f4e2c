-- One row is a group of stored requests, with its team, its model and its outcome.
-- The team comes from the first rule, else the gateway's alias, else its id. Skipped without request_group.
with first_match as (
    select * from request_match qualify selector_id = min(selector_id) over (partition by group_id, purpose)
)

select
    request_group.caller_key,
    request_group.gateway,
    model_entry.hosting,
    -- Earlier releases stored no ending, so their failures may be rejections.
    coalesce(request_group.ending = 'broken', false) as has_broken,
    -- A stream that broke after some output kept our GPUs busy, or is billed by its vendor. Other failures are free.
    case
        when request_group.outcome <> 'failed' or not request_group.has_output then false
        when model_entry.hosting = 'self_hosted' then has_broken
        when model_entry.hosting = 'external'
            then
                request_group.has_spend
                or (model_entry.vendor_input_price is not null and request_group.ending is distinct from 'rejected')
        else false
    end as is_broken_stream,
    if(is_broken_stream, 'counted', request_group.outcome) as outcome,
    -- The gateway guesses the tokens of a broken stream, and a vendor's price.
    coalesce(is_broken_stream or request_group.ending = 'unknown' or hosting = 'external', false) as is_estimated,
    team_name(
        coalesce(team_rule.target, clean_name(request_group.team_alias), request_group.team_id), team_naming.aliases
    ) as named_team,
    listed_team(named_team, team_naming.only_teams) as team,
    coalesce(team_rule.charged_cluster, '__none__') as cluster,
    coalesce(team_rule.charged_namespace, '__none__') as namespace,
    coalesce(model_rule.target, '__unmapped__') as model,
    request_group.model as logged_model,
    request_group.model_id,
    request_group.api_base_host,
    request_group.has_spend,
    request_group.has_output,
    coalesce(team_rule.place, 'team in the gateway') as rule,
    request_group.hour_ms,
    -- Speech, images and reranking have no tokens. A vendor's spend prices them, and so does a model that has no other
    -- calls.
    not request_group.lacks_usage and not request_group.has_tokens as is_media,
    case
        when model_entry.set_unit <> 'tokens' then false
        when not is_media then request_group.lacks_usage
        when coalesce(hosting <> 'self_hosted', true) then not request_group.has_spend
        when model_entry.set_unit is not null then true
        else bool_or(has_tokens and request_group.outcome = 'counted') over of_host
    end as lacks_usage,
    request_group.requests,
    request_group.requests_with_cached_count,
    request_group.input_tokens,
    request_group.cached_tokens,
    request_group.output_tokens,
    request_group.spend,
    coalesce(request_group.ending = 'timed_out', false) as has_timed_out,
    request_group.with_duration,
    request_group.with_audio_seconds,
    request_group.with_images,
    request_group.duration,
    request_group.audio_seconds,
    request_group.images
from request_group
cross join team_naming
left join first_match as team_rule on request_group.group_id = team_rule.group_id and team_rule.purpose = 'team'
left join first_match as model_rule on request_group.group_id = model_rule.group_id and model_rule.purpose = 'model'
left join model_entry on model_rule.target = model_entry.model
window of_host as (partition by model_entry.host_model)

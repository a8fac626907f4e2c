-- One row pairs a group of requests with a selector of which every key matches it.
select
    request_group.group_id,
    selector.*
from request_group
cross join selector
inner join selector_key on selector.selector_id = selector_key.selector_id
where selector.subject = 'request'
group by all
having bool_and(matches_any(
    case selector_key.field
        when 'gateway' then [request_group.gateway]
        when 'gateway_team'
            then list_transform([request_group.team_id, request_group.team_alias], lambda name: nfc_normalize(name))
        when 'gateway_tag' then list_transform(request_group.tags, lambda tag: nfc_normalize(tag))
        when 'model' then [request_group.model]
        when 'model_id' then [request_group.model_id]
        else [request_group.api_base_host, regexp_replace(request_group.api_base_host, ':\d+$', '')]
    end,
    selector_key.globs
))

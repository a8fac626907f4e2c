-- The selectors of which every key matches a group of counted requests. One row per group and selector.
select
    request_group.group_id,
    selector.*
from request_group
cross join selector
inner join selector_condition on selector.selector_id = selector_condition.selector_id
where selector.subject = 'request' and request_group.outcome = 'counted'
group by all
having bool_and(matches_any(
    case selector_condition.field
        when 'gateway' then [request_group.gateway]
        when 'gateway_team' then [request_group.team_id, request_group.team_alias]
        when 'gateway_tag' then request_group.tags
        when 'model' then [request_group.model]
        when 'model_id' then [request_group.model_id]
        else [request_group.api_base_host, regexp_replace(request_group.api_base_host, ':\d+$', '')]
    end,
    selector_condition.globs
))

-- The ledger by team. One row per day and team.
select
    namespace_cost.day,
    namespace_cost.team,
    coalesce(team_entry.cost_centre, namespace_cost.team) as cost_centre,
    sum(namespace_cost.direct_cost) as direct_cost,
    sum(namespace_cost.self_hosted_token_cost) as self_hosted_token_cost,
    sum(namespace_cost.serving_offset) as serving_offset,
    sum(namespace_cost.external_token_cost) as external_token_cost,
    sum(namespace_cost.shared_cost) as shared_cost,
    sum(namespace_cost.idle_share_cost) as idle_share_cost,
    sum(namespace_cost.adjustment_cost) as adjustment_cost,
    sum(namespace_cost.correction_cost) as correction_cost,
    sum(namespace_cost.total_cost) as total_cost
from namespace_cost
left join team_entry on namespace_cost.team = team_entry.team
group by all

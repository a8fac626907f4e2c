-- Streamed: One row is a ledger row that own_use does not divide. Its basis, if any, finds its weights in tag_weight.
with scopes as (
    select
        charge.*,
        charge.pool is null and charge.bill is null and day_policy.idle_scope <> 'estate' as is_scoped
    from charge
    left join day_policy on charge.day = day_policy.day
    where coalesce(not is_own_use(charge.tags_follow), true) or not exists (select 1 from dimension_entry)
)

select
    * exclude (is_scoped),
    if(is_scoped, cluster, null) as base_cluster,
    if(is_scoped, resource, null) as base_resource,
    case tags_follow
        when 'serving' then hash(tags_follow, model, team, cluster, namespace)
        when 'pool' then hash(tags_follow, day, pool, team, cluster, namespace)
        when 'calls' then hash(tags_follow, day, model, team, cluster, namespace)
        when 'base' then hash(tags_follow, team, base_cluster, base_resource)
    end as basis
from scopes

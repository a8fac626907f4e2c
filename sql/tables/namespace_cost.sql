-- The ledger by namespace. One row per day, cluster, namespace and team.
select
    day,
    if(namespace = '__none__', '__none__', ledger.cluster) as cluster,
    namespace,
    team,
    sum(if(kind in ('Allocated', 'Idle', 'Unobserved'), cost, 0)) as direct_cost,
    sum(if(kind = 'SelfHostedTokens', cost, 0)) as self_hosted_token_cost,
    sum(if(kind = 'ServingOffset', cost, 0)) as serving_offset,
    sum(if(kind = 'ExternalTokens', cost, 0)) as external_token_cost,
    sum(if(kind in ('SharedCharge', 'SharedCredit'), cost, 0)) as shared_cost,
    sum(if(kind in ('IdleCharge', 'IdleCredit'), cost, 0)) as idle_share_cost,
    sum(if(kind = 'Manual', cost, 0)) as adjustment_cost,
    sum(if(kind = 'Correction', cost, 0)) as correction_cost,
    sum(cost) as total_cost
from ledger
group by all

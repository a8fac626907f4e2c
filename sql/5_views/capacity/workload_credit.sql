-- Streamed: each workload's part of the credits for waived runs, for serving a model or for being in a pool. The
-- ledger has the last two by namespace, so they are divided by what the month's pods held. One row per month, workload,
-- team and outcome, model or pool.
with entries as (
    select
        month_of(ledger.day) as month,
        ledger.team,
        ledger.cluster,
        ledger.namespace,
        ledger.workload,
        ledger.kind,
        ledger.model is not null as is_serving,
        coalesce(ledger.model, ledger.pool) as item,
        charge_kind.tags_follow = 'pods' as is_held,
        sum(ledger.cost) as cost
    from ledger
    inner join charge_kind using (kind)
    where charge_kind.tags_follow in ('pods', 'serving', 'pool') and item is not null
    group by all
),

held as (
    select
        *,
        cost / nullif(sum(cost) over (partition by month, team, cluster, namespace, is_serving, item), 0) as share
    from entries
    where is_held
)

select
    month,
    team,
    cluster,
    namespace,
    held.workload,
    entries.kind,
    item,
    if(held.share = 1, entries.cost, as_money(entries.cost * held.share)) as cost
from held
inner join entries using (month, team, cluster, namespace, is_serving, item)
where not entries.is_held and held.share > 0
union all
select
    month_of(day) as month,
    team,
    cluster,
    namespace,
    workload,
    kind,
    description as item,
    sum(ledger.cost) as cost
from ledger
inner join charge_kind using (kind)
where charge_kind.tags_follow = 'runs'
group by all

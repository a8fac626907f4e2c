-- Each doubtful row of adjustment_charge or true_up_reversal gets two rows here. They move what may be charged twice
-- from those who bore the adjustment to __unobserved__.
with shares as (
    select * replace (cast(null as date) as for_month) from doubted_share
    union all by name
    select * from earlier_doubted_share
),

doubted as (
    select
        adjustment.day,
        adjustment.description,
        part,
        adjustment.origin,
        max(shares.share) as share
    from adjustment
    inner join shares using (part)
    where
        adjustment.for_month is not distinct from shares.for_month
        and coalesce(adjustment.origin, '') in shares.origins
        and (adjustment.follows_cost or is_called_true_up(adjustment.description) or not shares.is_of_true_ups)
    group by all
),

borne as (
    select * from adjustment_charge
    union all by name
    select * from true_up_reversal
)

select
    borne.day,
    borne.pool,
    doubted.description || ' (held aside, as other charges may cover it)' as description,
    unnest([borne.team, '__unobserved__']) as team,
    unnest([borne.cluster, null]) as cluster,
    unnest([borne.namespace, null]) as namespace,
    unnest([borne.rule, null]) as rule,
    unnest([-1, 1]) * as_money(borne.cost * doubted.share) as cost
from borne
inner join doubted
    on
        borne.day = doubted.day
        and borne.description in (doubted.description, as_reversed(doubted.description))
        and borne.part = doubted.part
        and borne.origin is not distinct from doubted.origin

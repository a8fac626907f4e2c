-- One row gives what is no longer needed of a true-up back to the team of a row of adjustment_charge.
-- Skipped without true_up_entry.
with borne as (
    select
        adjustment_charge.*,
        part_balance.origin as scope,
        part_balance.reversal,
        row_number() over (order by adjustment_charge) as position
    from adjustment_charge
    semi join true_up_entry
        on
            adjustment_charge.day = true_up_entry.day
            and adjustment_charge.description = true_up_entry.description
            and adjustment_charge.part = true_up_entry.part
            and adjustment_charge.origin is not distinct from true_up_entry.origin
    inner join part_balance
        on adjustment_charge.part = part_balance.part and coalesce(adjustment_charge.origin, '') in part_balance.origins
    where part_balance.reversal <> 0
)

select
    day,
    part,
    origin,
    team,
    cluster,
    namespace,
    pool,
    rule,
    as_reversed(description) as description,
    portion(reversal, borne.cost, sum(borne.cost) over (alike order by position), sum(borne.cost) over alike) as cost
from borne
window alike as (partition by part, scope)

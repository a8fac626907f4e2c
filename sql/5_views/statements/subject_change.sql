-- Why a subject's cost changed, item by item. The three parts add up to the change exactly.
-- volume = the change in quantity × the earlier rate; price = the rest. Something new or gone is all volume,
-- and so are a bill's rows, which have no quantity.
-- Credits, spreads, adjustments, corrections and workloads that changed hands are rules.
with entries as (
    select
        scope,
        subject,
        kind,
        case
            when capacity = 'held' then namespace || '/' || workload
            else coalesce(entered_as, model, pool, node_class, '')
        end as item,
        node_class,
        resource,
        is_current,
        unit is null and coalesce(tags_follow <> 'bills', true) as is_rule,
        quantity,
        cost
    from subject_entry
    union all by name
    -- What changed hands goes from a team's use to its rules. Its partner's use is counted as if it had stayed there.
    select
        'team' as scope,
        if(sides.is_partner, partner, subject) as subject,
        kind,
        namespace || '/' || workload as item,
        node_class,
        resource,
        is_current,
        sides.is_rule,
        sides.sign * quantity as quantity,
        sides.sign * cost as cost
    from passed_entry
    cross join (
        values (false, false, -1), (false, true, 1), (true, false, 1), (true, true, -1)
    ) as sides (is_partner, is_rule, sign)
    where not sides.is_partner or partner is not null
),

items as (
    select
        scope,
        subject,
        kind,
        item,
        node_class,
        resource,
        is_rule,
        coalesce(sum(entries.quantity) filter (where is_current), 0) as quantity,
        coalesce(sum(entries.cost) filter (where is_current), 0) as cost,
        coalesce(sum(entries.quantity) filter (where not is_current), 0) as earlier_quantity,
        coalesce(sum(entries.cost) filter (where not is_current), 0) as earlier_cost
    from entries
    group by all
),

parts as (
    select
        items.*,
        if(
            report_period.against_scale = 1,
            items.earlier_cost,
            as_money(items.earlier_cost * report_period.against_scale)
        ) as base,
        case
            when items.is_rule then 0
            when items.quantity = 0 or items.earlier_quantity = 0 then items.cost - base
            else as_money((items.quantity / items.earlier_quantity - report_period.against_scale) * items.earlier_cost)
        end as volume,
        if(items.is_rule, items.cost - base, 0) as rules
    from items
    cross join report_period
)

select
    scope,
    subject,
    kind,
    item,
    sum(base) as earlier_cost,
    sum(parts.cost) as cost,
    sum(parts.volume) as volume,
    sum(parts.cost - base - parts.volume - parts.rules) as price,
    sum(parts.rules) as rules
from parts
group by scope, subject, kind, item

-- Why a subject's cost changed, item by item. The three parts add up to the change exactly.
-- volume = the change in quantity × the earlier rate; price = the rest. Something new or gone is all volume.
-- Credits, spreads, adjustments, corrections and workloads that changed hands are rules.
with owners as (
    select
        scope,
        cluster,
        namespace,
        workload,
        list_sort(list(distinct subject) filter (where is_current)) as now,
        list_sort(list(distinct subject) filter (where not is_current)) as before
    from subject_entry
    where capacity = 'held' and scope = 'team'
    group by all
),

items as (
    select
        subject_entry.scope,
        subject_entry.subject,
        subject_entry.kind,
        case
            when subject_entry.capacity = 'held' then subject_entry.namespace || '/' || subject_entry.workload
            else coalesce(entered_as, subject_entry.model, subject_entry.pool, subject_entry.node_class, '')
        end as item,
        subject_entry.node_class,
        subject_entry.resource,
        subject_entry.unit is null
        or coalesce(
            list_contains(owners.now, subject_entry.subject) <> list_contains(owners.before, subject_entry.subject),
            false
        ) as is_rule,
        coalesce(sum(subject_entry.quantity) filter (where subject_entry.is_current), 0) as quantity,
        coalesce(sum(subject_entry.cost) filter (where subject_entry.is_current), 0) as cost,
        coalesce(sum(subject_entry.quantity) filter (where not subject_entry.is_current), 0) as earlier_quantity,
        coalesce(sum(subject_entry.cost) filter (where not subject_entry.is_current), 0) as earlier_cost
    from subject_entry
    left join owners using (scope, cluster, namespace, workload)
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

-- The teams' pod costs in one of the two periods that belong to another team in the other. One row per ledger row.
-- A team took a workload over, or gave it up, if it has it in one period only, and mostly while the teams of the other
-- period do not. Jobs that occur in one period only have no such history, and follow the other jobs of their namespace.
with shared_namespaces as (
    select
        cluster,
        namespace
    from subject_entry
    where capacity = 'held' and scope = 'team'
    group by all
    having min(subject) <> max(subject)
),

held as (
    select
        subject,
        is_current,
        day,
        kind,
        cluster,
        namespace,
        workload,
        node_class,
        resource,
        quantity,
        cost,
        bool_or(is_current) over workloads and bool_or(not is_current) over workloads as is_lasting,
        [cluster, namespace, if(is_lasting, coalesce(workload, ''), null)] as unit_key
    from subject_entry
    semi join shared_namespaces using (cluster, namespace)
    where capacity = 'held' and scope = 'team'
    window workloads as (partition by cluster, namespace, workload)
),

owners as (
    select
        unit_key,
        is_lasting,
        subject,
        is_current,
        list(distinct day) as days,
        min(day) as first_day,
        max(day) as last_day,
        sum(cost) as cost,
        count(*) over (partition by unit_key, subject) = 2 as is_in_both
    from held
    group by unit_key, is_lasting, subject, is_current
),

-- Jobs come and go, so their team counts as present on the days between them too.
presence as (
    select
        unit_key,
        is_current,
        flatten(list(if(
            is_lasting, days, list_transform(range(last_day - first_day + 1), lambda n: first_day + cast(n as integer))
        ))) as days,
        arg_max(subject, (cost, subject)) as subject
    from owners
    where is_in_both
    group by unit_key, is_current
),

-- `partner` has the workload in both periods, and so gave up or took over a part of this one.
passed as (
    select
        owners.unit_key,
        owners.subject,
        owners.is_current,
        2 * len(list_intersect(owners.days, coalesce(presence.days, []))) <= len(owners.days) as is_alone,
        if(is_alone, presence.subject, null) as partner
    from owners
    left join presence using (unit_key, is_current)
    where not owners.is_in_both and exists (
        select 1 from owners as others
        where
            others.unit_key = owners.unit_key
            and others.is_current <> owners.is_current
            -- Beside a team that stays, two others can still pass their pods of a workload between them.
            and (is_alone or (others.is_lasting and not others.is_in_both))
    )
)

select
    held.* exclude (is_lasting, unit_key),
    passed.partner
from held
inner join passed using (unit_key, subject, is_current)

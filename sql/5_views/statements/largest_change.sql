-- The three items whose cost moved most, with the runs of a job as one, and without corrections.
-- One row per subject and item.
with changes as (
    select
        subject_change.scope,
        subject_change.subject,
        subject_change.kind,
        coalesce(workload_job.job, subject_change.item) as item,
        sum(subject_change.cost - subject_change.earlier_cost) as change
    from subject_change
    inner join charge_kind on subject_change.kind = charge_kind.kind
    left join workload_job
        on
            subject_change.scope = workload_job.scope and subject_change.subject = workload_job.subject
            and subject_change.item = workload_job.item
    where charge_kind.focus_class is null
    group by all
)

select
    scope,
    subject,
    row_number() over (partition by scope, subject order by abs(change) desc, kind asc, item asc) as place,
    kind,
    item,
    change
from changes
qualify place <= 3

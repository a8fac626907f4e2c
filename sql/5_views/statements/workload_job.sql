-- The workloads that are runs of a job, in either period. One row per subject and such workload.
-- Runs have one name but for a number, a date, a hash or five random letters at its end. Batch jobs have only a
-- number, so all those of an account count as one. What serves a model, or lasts for over two weeks, is no run.
with workloads as (
    select
        scope,
        subject,
        namespace,
        workload,
        bool_or(is_current) as is_run_now,
        sum(if(is_current, abs(cost), 0)) as weight
    from subject_entry
    where capacity = 'held' and scope <> 'model'
    group by all
    having is_run(count(model), min(day), max(day))
),

named as (
    select
        *,
        regexp_full_match(workload, '[0-9]+') as is_number,
        namespace || '/' || workload as item,
        namespace || '/' || job_name(workload) as job
    from workloads
),

jobs as (
    select
        scope,
        subject,
        job,
        -- As long as an account's jobs fit a page, each is worth its own line.
        count_if(is_run_now) >= if(bool_or(is_number), 9, 2) as is_folded,
        row_number() over (partition by scope, subject order by is_folded desc, sum(weight) desc, job asc) as place
    from named
    where job <> item
    group by scope, subject, job
    having count(*) > 1
)

select
    scope,
    subject,
    named.item,
    job,
    jobs.is_folded,
    jobs.place
from named
inner join jobs using (scope, subject, job)

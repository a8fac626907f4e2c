-- The time that sacct's answers cover, without overlaps. One row per cluster and span.
with spans as (
    select
        cluster,
        epoch_ms(greatest(seen_from, max(seen_until) over (
            partition by cluster order by seen_from, seen_until rows between unbounded preceding and 1 preceding
        ))) as from_ms,
        epoch_ms(seen_until) as to_ms
    from stored_job_answer
)

select * from spans
where to_ms > from_ms

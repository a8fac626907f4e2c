-- Streamed: One row is a span of time for which sacct has answered, with its remarks. An answer is dropped once another
-- covers as much with no other remarks.
with answers as (
    select * exclude (copy_rank) from fetched_job_answer
    union
    select * from held_job_answer
)

select answers.* from answers
anti join answers as better
    on
        answers.seen_from >= better.seen_from and answers.seen_until <= better.seen_until
        and list_has_all(answers.remarks, better.remarks)
        and (answers.seen_from, answers.seen_until, answers.remarks)
        <> (better.seen_from, better.seen_until, better.remarks)

-- Streamed: One row is an outage of a node to store, or without a node the sign that a list was read for the day.
-- What is over stays, as Slurm purges old rows. What was still to end, or to come, goes if a new list lacks it.
with copies as (
    select * from fetched_outage
    union all by name
    select
        *,
        0 as copy_rank
    from held_outage
    where
        is_over is not false or entity not in (
            select fetched_outage.entity from fetched_outage
            where fetched_outage.node is null
        )
),

latest as (
    select * from copies
    qualify row_number() over (
        partition by entity, node, started_at order by is_over desc, copy_rank desc, ended_at desc, cause asc
    ) = 1
)

select latest.* from latest
inner join fetch_day on coalesce(latest.ended_at > fetch_day.day, true)

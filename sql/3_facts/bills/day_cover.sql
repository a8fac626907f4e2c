-- One row is a model or a rented class whose estimate a bill covers, by day and cover. Skipped without cover_entry.
-- A day is observed unless a gap in a log, or in the list of nodes, may have kept use out of its estimate.
select
    run_day.day,
    cover_entry.*,
    not if(
        cover_entry.part = 'external',
        exists (
            select 1 from gateway_source
            where not gateway_source.is_present
        ),
        exists (
            select 1 from rent_problem
            where
                rent_problem.code = 'rent_unknown' and (
                    rent_problem.may_be_empty is not true
                    or cover_entry.target not in (
                        select coalesce(moved_node.former_class, rented_time.node_class)
                        from rented_time
                        left join moved_node using (cluster, node)
                    )
                )
        )
    ) as is_observed
from cover_entry
cross join run_day

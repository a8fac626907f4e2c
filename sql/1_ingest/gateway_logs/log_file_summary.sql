-- One row sums up what a file of a fetch held.
select
    file,
    sum(records) as records,
    sum(if(fault is null, 0, records)) as malformed,
    -- A wrong clock is no sign of a wrong format, so those records never fail the run.
    sum(if(fault <> 'misdated', records, 0)) as unreadable,
    list_distinct(list(fault)) as faults,
    list_sort(flatten(list(if(fault is null, [], first_lines))))[:3] as malformed_lines,
    bool_or(fault is null and not is_other_traffic) as has_readable_call,
    bool_or(fault is null and outcome = 'counted') as has_counted_request,
    list_reduce(list(unset_fields), lambda one, other: list_intersect(one, other)) as unset_fields,  -- noqa: PRS
    min(first_at) as first_at,
    max(last_at) as last_at,
    list_distinct(list(nullif(day, getvariable('fetch_day')))) as other_days,
    list_unique(list(if(day = getvariable('fetch_day'), hour_start, null))) as hours_on_day,
    coalesce(getvariable('fetch_day') between min(day) and max(day), true) as reaches_day
from staged_hour
group by file

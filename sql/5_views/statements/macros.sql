-- Matches a workload's name that ends in what tells one run from the next. The group is the name before that.
create macro run_mark() as
'(?:[0-9]+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{7,}|[bcdfghjklmnpqrstvwxz2456789]{5})';
create macro run_suffix() as '^(.+?[-_.])' || run_mark() || '(?:[-_.]' || run_mark() || ')*$';
create macro job_name(workload) as
if(regexp_full_match(workload, '[0-9]+'), '*', regexp_replace(workload, run_suffix(), '\1*'));
create macro is_run(model_rows, first_day, last_day) as model_rows = 0 and last_day - first_day < 14;

-- If over a fifth is not measured, unused cost is only a lower bound, and its share says nothing.
create macro is_mostly_measured(unmeasured, whole) as coalesce(5 * unmeasured, 0) <= coalesce(whole, 0);
-- A share of a whole that is 0 is unknown.
create macro percent_of(part, whole) as as_rate(100 * part / nullif(whole, 0));
create macro change_percent(change, earlier) as percent_of(change, greatest(earlier, 0));

-- These take a row of subject_entry, and the row of listing.
create macro line_item(entry) as
if(
    entry.capacity = 'held',
    entry.namespace || '/' || entry.workload,
    coalesce(entry.node_class, entry.entered_as, entry.model, entry.pool, '')
);
create macro is_wanted(scope, subject, listing) as
listing.only_scope is null or (scope = listing.only_scope and list_contains(listing.only_subjects, subject));

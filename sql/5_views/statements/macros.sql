-- Matches a workload's name that ends in what tells one run from the next. The group is the name before that.
create macro run_mark() as
'(?:[0-9]+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{7,}|[bcdfghjklmnpqrstvwxz2456789]{5})';
create macro run_suffix() as '^(.+?[-_.])' || run_mark() || '(?:[-_.]' || run_mark() || ')*$';

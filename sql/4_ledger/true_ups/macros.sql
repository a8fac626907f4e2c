-- `finops tie-out` begins the descriptions of its drafts with "True-up".
create macro is_called_true_up(description) as regexp_matches(description, '\btrue.?up', 'i');
create macro as_reversed(description) as description || ' (reversed, as other charges now cover it)';
-- This is as much as both amounts have in common, which is nothing if their signs differ.
create macro shared_amount(one, other) as greatest(least(one, other), 0) + least(greatest(one, other), 0);

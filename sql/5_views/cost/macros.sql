-- A share of less than half a cent means nothing.
create macro share_of(part, whole) as if(whole >= 0.005, part / whole, null);
-- A team counts under the highest department above it, or the highest below the one that is being looked at.
create macro department_in(departments, within) as
coalesce(departments[coalesce(list_position(departments, within), 0) + 1], within);

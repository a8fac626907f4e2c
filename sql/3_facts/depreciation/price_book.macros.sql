-- This gives how many of a unit a node has, as `per` and `by` name the unit.
create macro units_of(unit, gpus, power_kw) as
case when unit in ('gpu', 'gpus') then coalesce(gpus, 0) when unit in ('kw', 'power') then power_kw else 1 end;

create macro days_in_year(day) as dayofyear(make_date(year(day), 12, 31));

-- Like exact_sum it does not vary with thread order, and it leaves a single value unrounded.
create macro sorted_sum(x) as list_sum(list_sort(list(x)));

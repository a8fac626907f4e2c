-- The lines of each statement, as quantity × rate where there is one. The rate is the mean over the period.
select
    scope,
    subject,
    section,
    kind,
    line_item(subject_entry) as item,
    if(unit is null, null, subject_entry.resource) as resource,
    unit,
    array_to_string(list_sort(list_distinct(list(if(original_day is null, rule, description)))), ', ') as rules,
    sum(subject_entry.quantity) as quantity,
    as_price(sum(subject_entry.cost) / nullif(sum(subject_entry.quantity), 0)) as rate,
    sum(subject_entry.cost) as cost,
    sum(if(is_estimated and section = 'tokens', subject_entry.cost, 0)) as estimated_cost
from subject_entry
where is_current
group by all

-- One row is a finding, by day, code and subject, on dimension values that were capped, masked or not stored.
-- Skipped without dimension_entry.
select
    day,
    'dimension_values_capped' as code,
    dimension as subject,
    format('Beyond the {} dearest values of a day, {} are summed as __other__.', max_values, count(*)) as message,
    sum(cost) as amount
from dimension_value
where not is_kept
group by day, dimension, max_values
union all
select
    day,
    'names_masked' as code,
    'dimension ' || dimension as subject,
    format('{} of its values looked like an e-mail address or a key, and are masked.', count(*)) as message,
    sum(cost) as amount
from dimension_value
where is_masked(value)
group by day, dimension
union all
select
    own_use.day,
    'dimension_not_logged' as code,
    dimension_entry.dimension as subject,
    'No stored request of a day has its field, so the tokens of that day are under __none__.' as message,
    sum(own_use.cost) as amount
from own_use
inner join dimension_entry on dimension_entry.has_field
where own_use.tags_follow = 'requests' and own_use.dimension_values is not null
group by all
having bool_and(own_use.dimension_values[dimension_entry.position] = '__none__')

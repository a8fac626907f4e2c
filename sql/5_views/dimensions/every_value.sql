-- listed_value for teams and departments, with the smaller values in place of their sum, and in the same cents.
select
    scope,
    subject,
    dimension,
    place,
    0 as rank,
    value,
    amount
from listed_value
where summed = 0 and scope <> 'estate'
union all
select
    scope,
    subject,
    dimension,
    listed_value.place,
    subject_value.place as rank,
    subject_value.value,
    whole_cents(subject_value.cost, listed_value.amount, unit, (scope, subject, dimension), subject_value.place)
        as amount
from subject_value
inner join listed_value using (scope, subject, dimension)
cross join listing
cross join money_unit
where listed_value.summed > 0 and subject_value.place > page_values and scope <> 'estate'

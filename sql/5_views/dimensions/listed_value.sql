-- The largest values of each dimension and its stand-ins, in cents that add up to the subject's total.
-- One row without a value has the smaller ones, and `summed` is their number.
with listed as (
    select
        scope,
        subject,
        dimension,
        if(subject_value.place > page_values, page_values + 1, subject_value.place) as rank,
        if(subject_value.place > page_values, null, subject_value.value) as value,
        count(*) filter (where subject_value.place > page_values) as summed,
        sum(subject_value.cost) as cost
    from subject_value
    cross join listing
    group by all
),

placed as (
    select
        scope,
        subject,
        dimension,
        row_number() over (partition by scope, subject, dimension order by rank asc nulls last, value desc) as place,
        value,
        summed,
        cost
    from listed
)

select
    placed.* exclude (cost),
    whole_cents(cost, coalesce(total, 0), unit, (scope, subject, dimension), place) as amount
from placed
left join printed_total using (scope, subject)
cross join money_unit
qualify amount <> 0 or value is distinct from '__none__'

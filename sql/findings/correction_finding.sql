-- What keeps closed months from being corrected in full. One row per closed month and code.
with new_errors as (
    select
        month_of(day) as month,
        string_agg(distinct code || ' (' || subject || ')', ', ' order by code || ' (' || subject || ')') as errors
    from revised_findings
    anti join closed_findings using (day, code, subject)
    where severity = 'error'
    group by all
)

select
    'closed_month_inputs_lost' as code,
    strftime(month, '%Y-%m') as subject,
    format('It cannot be worked out again without the stored inputs {}, so changes do not reach it.', lost) as message
from unrevised_month
union all
select
    'closed_month_has_errors' as code,
    strftime(month, '%Y-%m') as subject,
    format('Since the close it has cost that is unknown, and so is not corrected: {}.', left(errors, 500)) as message
from new_errors

-- One row is a finding, by code and subject, on what keeps a closed month from being corrected in full, or as meant.
with new_errors as (
    select
        month_of(day) as month,
        string_agg(distinct code || ' (' || subject || ')', ', ' order by code || ' (' || subject || ')') as errors
    from revised_findings
    anti join closed_findings using (day, code, subject, severity)
    where severity = 'error'
    group by all
)

select
    'closed_month_inputs_lost' as code,
    strftime(month, '%Y-%m') as subject,
    format('It cannot be worked out again without the stored inputs {}, so changes do not reach it.', lost) as message
from unrevised_month
where lost is not null
union all
select
    'adjustment_not_booked' as code,
    strftime(month, '%Y-%m') as subject,
    'Its rows in adjustments.csv have changed, and its inputs are gone. The change is not charged.' as message
from unrevised_month
where lost is null
union all
select distinct
    code,
    subject,
    'An adjustment to a closed month names a team that is not in teams.directory, and had no other cost.' as message
from revised_findings
anti join closed_findings using (code, subject)
anti join closed_corrections on revised_findings.subject = closed_corrections.team
where code = 'adjustment_team_unknown'
union all
select
    'closed_month_has_errors' as code,
    strftime(month, '%Y-%m') as subject,
    format('Since the close it has errors, so its corrections may lack cost or repeat it: {}.', left(errors, 500))
        as message
from new_errors
union all by name
select
    code,
    format('{} ({})', subject, strftime(day, '%Y-%m')) as subject,
    min(revised_findings.message) as message,
    sum(revised_findings.amount) as amount
from revised_findings
anti join closed_findings using (day, code, subject, amount)
semi join corrections on revised_findings.day = corrections.original_day
where code in ('adjustment_team_aliased', 'cost_not_spread')
group by all
union all by name
select
    code,
    format('{} ({})', subject, strftime(day, '%Y-%m')) as subject,
    min(revised_findings.message) as message,
    sum(revised_findings.amount) as amount
from revised_findings
anti join closed_findings using (day, code, subject)
where
    code in (
        'dimension_not_logged', 'bill_differs', 'cover_without_rows',
        'bill_day_missing', 'bill_files_gone', 'bill_files_unread', 'bill_dimension_not_stored',
        'bill_without_effective_cost', 'bill_files_unlisted', 'bill_tags_unreadable',
        'cover_awaits_rows', 'true_up_counted_twice'
    )
group by all
union all by name
select
    'dimension_not_filled' as code,
    strftime(month, '%Y-%m') as subject,
    format(
        'The stored inputs do not tell the {} of use that cost {:.2f}. It is under __none__.', dimensions, cost
    ) as message,
    as_money(cost) as amount
from unfilled_month

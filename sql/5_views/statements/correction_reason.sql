-- subject_correction, the largest first, in cents that add up to the line of the bill that `line` names.
with reasons as (
    select
        *,
        strftime(corrected_month, '%B %Y') as line,
        row_number() over (
            partition by scope, subject, corrected_month
            order by -abs(cost), kind, item, booked_to, is_metered, direction, unit
        ) as place
    from subject_correction
),

lines as (
    select
        scope,
        subject,
        item as line,
        place as line_place,
        amount
    from bill_line
    where is_correction
)

select
    scope,
    subject,
    lines.line_place,
    reasons.place,
    reasons.* exclude (scope, subject, place),
    whole_cents(reasons.cost, lines.amount, money_unit.unit, (scope, subject, line), reasons.place) as amount
from reasons
inner join lines using (scope, subject, line)
cross join money_unit

-- listed_line in the order of a bill, with an `amount` in cents that add up to the subject's total.
-- What is also shown as a sum is rounded as one first: the corrections, and the runs of a job that are one line of a
-- page. Those runs have the same page_place.
with weighed as (
    select
        listed_line.*,
        charge_kind.focus_class is not null as is_correction,
        list_position(listing.sections, listed_line.section) as section_place,
        sum(abs(cost)) over (partition by scope, subject, kind, item) as weight
    from listed_line
    inner join charge_kind using (kind)
    cross join listing
),

-- The dearest item of a section comes first, with its resources together.
placed as (
    select
        * exclude (weight),
        row_number() over (
            partition by scope, subject
            order by section_place, summed > 0, -weight, item, -cost, kind, resource, unit
        ) as place
    from weighed
),

lines as (
    select
        *,
        if(job is null, place, min(place) over (partition by scope, subject, job, resource)) as page_place
    from placed
),

folded as (
    select
        scope,
        subject,
        is_correction,
        page_place,
        if(is_correction, subject_total.corrections, subject_total.compared) as total,
        sum(lines.cost) as cost
    from lines
    inner join subject_total using (scope, subject)
    group by all
),

rounded as (
    select
        scope,
        subject,
        page_place,
        money_unit.unit as cent,
        whole_cents(cost, total, money_unit.unit, (scope, subject, is_correction), page_place) as total
    from folded
    cross join money_unit
)

select
    scope,
    subject,
    place,
    lines.* exclude (scope, subject, place),
    summed > 0 as has_sums,
    if(summed = 0, 1, summed) as line_count,
    whole_cents(cost, rounded.total, cent, (scope, subject, page_place), place) as amount
from lines
inner join rounded using (scope, subject, page_place)

-- A team's printed total, and the one that it is compared with, divided over the places that it had in the tree.
-- One row per team and place. Corrections are booked on one day, and so in one place.
with places as (
    select
        place_cost.*,
        len(days) > 0 as is_there,
        subject_total.* exclude (scope, subject)
    from place_cost
    left join subject_total on subject_total.scope = 'team' and place_cost.team = subject_total.subject
)

select
    team,
    list_reverse(ancestors) as path,
    days,
    was_there,
    whole_cents(cost, if(is_there, total, 0), unit, (team, is_there), ancestors) as amount,
    whole_cents(earlier_cost, if(was_there, places.earlier, 0), unit, (team, was_there), ancestors) as earlier,
    if(correction_cost <> 0, places.corrections, 0) as corrections,
    if(earlier_correction_cost <> 0, places.earlier_corrections, 0) as earlier_corrections
from places
cross join money_unit

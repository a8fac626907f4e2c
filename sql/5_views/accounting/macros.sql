-- Small rules of the journal, the tie-out and the FOCUS files.

-- The order of the parts in finops/schema/charges.yaml. Of two with equal remainders, the first gets a spare cent.
create macro part_place(part) as
list_position(['depreciation', 'energy', 'opex', 'capital', 'external', 'rented', 'bills', 'other'], part);

-- A FOCUS row's cost centre, from the month's row of focus_centre. A correction is booked on the month's first day.
create macro cost_centre_of(centres, team, charge_class, charge_start) as
coalesce(centres[team][if(charge_class is null, dayofmonth(charge_start), 1)], team);

-- The explained team's rows of reserved_line. Two pseudo-teams are on the other side of every team's reservations.
select
    reserved_line.*,
    whole_cents(cost, null, unit, true, (team, node_class)) as amount
from reserved_line
cross join explained_subject
cross join money_unit
where scope = 'team' and subject in (team, '__idle__', '__recovery__')

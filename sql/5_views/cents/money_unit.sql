-- One row, with the minor unit of the estate's currency.
select minor_unit_of(any_value(currency)) as unit
from team_cost

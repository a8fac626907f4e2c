-- One row is a team's name under which pods, requests or bills came on a day.
select
    day,
    team
from holding
union
select
    day,
    team
from token_use
union
select
    day,
    team
from charged_bill

-- One row is a team's name under which pods, requests, bills or readings came on a day.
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
union
select
    day,
    team
from service_use

-- The names under which pods, requests or bills came. One row per day and team.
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

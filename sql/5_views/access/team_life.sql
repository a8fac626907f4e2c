-- From when to when each team or department has had cost, which tells a rename from a merger. One row per name.
-- Spread cost follows a whole month's use, and a reservation may be written for a name to come. So these show only
-- that the name existed at some time in that month.
with costs as (
    select * from team_cost
    union all by name
    select * from rollup_cost
),

days as (
    select
        day,
        team,
        direct_cost <> 0
        or total_cost - correction_cost <> shared_cost + idle_share_cost + adjustment_cost + reservation_cost as has_use
    from costs
    where direct_cost <> 0 or total_cost <> correction_cost
)

select
    team,
    min(if(has_use, day, last_day(day))) as first_day,
    max(if(has_use, day, month_of(day))) as last_day
from days
group by team

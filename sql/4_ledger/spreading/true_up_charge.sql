-- One row is a team's part of an adjustment for the pool as_charged. That is divided as the month's cost of its part
-- and site or vendor was. The team is null where the month has no such cost. Skipped without adjustment.
with running as (
    select
        *,
        sum(cost) over (partition by part, origin order by cost, team) as cost_so_far,
        sum(cost) over (partition by part, origin) as whole_cost
    from borne_cost
    where day is null
)

select
    adjustment.day,
    adjustment.description,
    adjustment.part,
    adjustment.origin,
    adjustment.pool,
    coalesce(team_rename.day_name, running.team) as team,
    coalesce(portion(adjustment.cost, running.cost, running.cost_so_far, running.whole_cost), adjustment.cost) as cost
from adjustment
left join running on adjustment.part = running.part and adjustment.origin is not distinct from running.origin
left join team_rename on adjustment.day = team_rename.day and running.team = team_rename.team
where adjustment.follows_cost

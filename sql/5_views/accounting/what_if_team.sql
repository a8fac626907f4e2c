-- What the report's days cost each team without an edit and with it. One row per team, the largest rise first.
-- Corrections that these days book are the cost of earlier months, and are left out. Each side is rounded as in
-- team_total, so that it has the cents that reports show. `moved` names the team's amount columns that differ.
with amounts as (
    select
        day,
        team,
        total_cost - correction_cost as old_cost
    from unrestated_cost
    union all by name
    select
        day,
        team,
        total_cost - correction_cost as new_cost
    from restated_cost
),

teams as (
    select
        team,
        whole_cents(sum(old_cost), null, unit, true, team) as before,
        whole_cents(sum(new_cost), null, unit, true, team) as after
    from amounts
    inner join report_period on day between first_day and last_day
    cross join money_unit
    group by team, unit
)

select
    row_number() over (order by after - before desc, team asc) as line,
    *,
    after - before as change,
    array(
        select moved_amount.cost_column from moved_amount
        where moved_amount.team = teams.team
        order by moved_amount.cost_column
    ) as moved
from teams
where before <> 0 or after <> 0

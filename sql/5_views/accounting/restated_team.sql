-- What each team has been charged for the report's month, and how a restatement would change that, in whole cents.
-- One row per team whose total would change, the largest rise first. `moved` names its amount columns that would.
with entries as (
    select
        team,
        coalesce(original_day, day) as cost_day,
        cost as charged,
        -cost as change
    from ledger
    union all by name
    select
        team,
        coalesce(original_day, day) as cost_day,
        cost as change
    from restated_ledger
),

teams as (
    select
        team,
        coalesce(sum(entries.charged), 0) as charged,
        sum(entries.change) as change
    from entries
    inner join report_period on cost_day between first_day and last_day
    group by team
    having abs(sum(entries.change)) >= 0.005
),

sides as (
    select
        *,
        -1 as side
    from unrestated_cost
    union all by name
    select
        *,
        1 as side
    from restated_cost
),

amounts as (
    unpivot sides
    on columns(* exclude (day, cluster, namespace, team, currency, side))
    into name cost_column value cost
),

moves as (
    select
        team,
        cost_column
    from amounts
    semi join charge_kind using (cost_column)
    group by all
    having abs(sum(side * cost)) >= 0.000001
),

rounded as (
    select
        row_number() over (order by teams.change desc, team asc) as line,
        team,
        cents(teams.charged, unit) as charged,
        whole_cents(teams.change, null, unit, true, (-teams.change, team)) as correction
    from teams
    cross join money_unit
)

select
    *,
    charged + correction as restated,
    sum(correction) over () as all_corrections,
    array(
        select moves.cost_column from moves
        where moves.team = rounded.team
        order by moves.cost_column
    ) as moved
from rounded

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
        select moved_amount.cost_column from moved_amount
        where moved_amount.team = rounded.team
        order by moved_amount.cost_column
    ) as moved
from rounded

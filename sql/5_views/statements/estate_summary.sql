-- The estate's main figures over the report's days, in whole cents. One row.
-- Idle cost is what was reserved but unused, plus what was unallocated, of which reservations pay for reserved_cost.
-- recovery_balance covers the whole of each month that the days touch, and is null without a rate card.
with teams as (
    select
        coalesce(sum(team_total.amount), 0) as total_cost,
        coalesce(sum(team_total.amount) filter (where team = '__unowned__'), 0) as unowned_cost,
        coalesce(-sum(team_total.reservation_cost) filter (where team = '__idle__'), 0) as reserved,
        sum(team_total.total_cost) filter (where team = '__idle__') as unspread,
        sum(team_total.amount) filter (where team = '__idle__') as unspread_amount
    from team_total
),

idle as (
    select
        coalesce(sum(cost) filter (where kind = 'unallocated'), 0) as unallocated,
        coalesce(sum(cost) filter (where kind = 'reserved_unused'), 0) as unused
    from class_idle
    cross join report_period
    where day between first_day and last_day
),

held as (
    select is_mostly_measured(sum(unmeasured_cost), sum(cost)) as is_measured
    from dated_holding
    cross join report_period
    where day between report_period.first_day and report_period.last_day
),

rounded as (
    select
        teams.total_cost,
        teams.unowned_cost,
        cents(idle.unused, unit) as unused_cost,
        -- Where none of it is spread, it is also a line among the teams, and must show the same cents.
        if(teams.unspread = idle.unallocated, teams.unspread_amount, cents(idle.unallocated, unit)) as unallocated_cost,
        cents(teams.reserved, unit) as reserved_cost,
        recovery_result.balance as recovery_balance,
        held.is_measured
    from teams
    cross join idle
    cross join held
    cross join recovery_result
    cross join money_unit
)

select
    *,
    unused_cost + unallocated_cost as idle_cost,
    percent_of(unused_cost + unallocated_cost, total_cost) as idle_percent,
    percent_of(unused_cost, total_cost) as unused_percent,
    percent_of(unallocated_cost, total_cost) as unallocated_percent,
    percent_of(unowned_cost, total_cost) as unowned_percent
from rounded

-- One row sums the explained workload. use_amounts has its used, unused and unmeasured cost, in cents that add up.
with sums as (
    select
        sum(cost) as total,
        sum(columns('^(actual|used|unused|unmeasured)_cost$')),  -- noqa: AL03
        sum(workload_rate.amount) as amount,
        bool_or(workload_rate.is_estimated) as is_estimated,
        bool_or(abs(cost - workload_rate.actual_cost) >= 0.000001) as has_rate
    from workload_rate
),

credits as (
    select
        coalesce(sum(cost), 0) as credited,
        coalesce(sum(amount), 0) as credited_amount
    from explained_credit
),

uses as (
    select
        places.place,
        whole_cents([used_cost, unused_cost, unmeasured_cost][place], sums.amount, unit, true, place) as amount
    from sums
    cross join money_unit
    cross join range(1, 4) as places (place)
),

corrected as (
    select distinct strftime(corrections.original_day, '%Y-%m') as month
    from corrections
    semi join explained_holding
        on
            corrections.cluster = explained_holding.cluster and corrections.namespace = explained_holding.namespace
            and corrections.original_day = explained_holding.day
)

select
    sums.* exclude (amount, is_estimated),
    credits.credited,
    sums.total + credits.credited as left_with_team,
    sums.amount,
    sums.amount + credits.credited_amount as left_amount,
    (select list(uses.amount order by uses.place) from uses) as use_amounts,
    sums.is_estimated,
    (select coalesce(list(corrected.month order by corrected.month), []) from corrected) as corrected_months
from sums
cross join credits

-- The total of each team, namespace and model in whole cents, and its change on the days that it is compared with.
-- Corrections are for other months, so both sides of a change are without them. `earlier` is scaled, and
-- earlier_corrections are as they were booked.
with costs as (
    select
        scope,
        subject,
        coalesce(sum(cost) filter (where is_current and original_day is null), 0) as own_cost,
        coalesce(sum(cost) filter (where is_current and original_day is not null), 0) as correction_cost,
        coalesce(sum(cost) filter (where not is_current and original_day is null), 0) as earlier_cost,
        coalesce(sum(cost) filter (where not is_current and original_day is not null), 0) as earlier_correction_cost
    from subject_entry
    group by all
),

printed as (
    select
        'team' as scope,
        team as subject,
        amount
    from team_total
    union all
    select
        'namespace' as scope,
        cluster || '/' || namespace as subject,
        sum(namespace_total.amount) as amount
    from namespace_total
    group by all
),

totals as (
    select
        costs.*,
        coalesce(printed.amount, cents(own_cost + correction_cost, unit)) as total,
        if(coalesce(against_scale, 1) = 1, earlier_cost, as_money(earlier_cost * against_scale)) as scaled_cost
    from costs
    left join printed using (scope, subject)
    cross join report_period
    cross join money_unit
),

-- The corrections are shown as a sum, so they are rounded as one. A side without cost takes no cent.
sides as (
    select
        scope,
        subject,
        side.is_correction,
        whole_cents(if(is_correction, correction_cost, own_cost), total, unit, (scope, subject), is_correction)
            as amount
    from totals
    cross join (values (false), (true)) as side (is_correction)
    cross join money_unit
    where correction_cost <> 0 and (is_correction or own_cost <> 0)
),

rounded as (
    select
        totals.scope,
        totals.subject,
        totals.total,
        coalesce(sides.amount, 0) as corrections,
        cents(totals.scaled_cost, unit) as earlier,
        cents(totals.earlier_correction_cost, unit) as earlier_corrections
    from totals
    cross join money_unit
    left join sides on totals.scope = sides.scope and totals.subject = sides.subject and sides.is_correction
)

select
    *,
    total - corrections as compared,
    compared - earlier as change,
    change_percent(change, earlier) as change_percent
from rounded

-- What is credited in the report's month or, by later months, for it: booked_part with its `amount` in whole cents.
-- A month's total is rounded once, and handed down to parts, sites and kinds. Adding whole cents to one of them changes
-- no remainder, so a true-up moves its own line by exactly its amount, and no other.
with month_costs as (
    select
        month,
        for_month,
        unit,
        cents(month_total, unit) as total,
        sum(booked_part.cost) as cost
    from booked_part
    cross join money_unit
    group by all
),

-- What is for an earlier month is rounded alone, or that month's tie-out would move with each day of this one.
months as (
    select
        *,
        case
            when for_month = month
                then total - sum(if(for_month = month, 0, cents(cost, unit))) over (partition by month)
            when bool_or(for_month = month) over (partition by month) then cents(cost, unit)
            else whole_cents(cost, total, unit, month, for_month)
        end as amount
    from month_costs
),

parts as (
    select
        month,
        for_month,
        part,
        unit,
        whole_cents(sum(booked_part.cost), months.amount, unit, (month, for_month), part_place(part)) as amount
    from booked_part
    inner join months using (month, for_month)
    group by month, for_month, part, unit, months.amount
),

origins as (
    select
        month,
        for_month,
        part,
        origin,
        unit,
        whole_cents(sum(cost), parts.amount, unit, (month, for_month, part), coalesce(origin, '')) as amount
    from booked_part
    inner join parts using (month, for_month, part)
    group by month, for_month, part, origin, unit, parts.amount
)

select
    month,
    for_month,
    part,
    booked_part.origin,
    kind,
    cost,
    whole_cents(cost, origins.amount, unit, (month, for_month, part, booked_part.origin), kind) as amount
from booked_part
inner join origins using (month, for_month, part)
cross join report_period
where booked_part.origin is not distinct from origins.origin and first_day in (month, for_month)

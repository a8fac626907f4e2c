-- What each team paid for the explained model's tokens, and why that changed. One row per team.
-- volume = the change in tokens × the model's earlier price for their kind; price = the rest. The earlier price is that
-- of all callers, so that a new caller at a higher price counts as both. A new or ended kind of token is all volume.
with paid as (
    select
        team,
        resource,
        coalesce(against_scale, 1) as scale,
        sum(if(is_current, subject_entry.quantity, 0)) as quantity,
        sum(if(is_current, subject_entry.cost, 0)) as cost,
        sum(if(is_current, 0, subject_entry.quantity)) as earlier_quantity,
        sum(if(is_current, 0, subject_entry.cost)) as earlier_cost
    from subject_entry
    inner join explained_subject on explained_subject.scope = 'model' and model = explained_subject.subject
    cross join report_period
    where subject_entry.scope = 'team' and hosting is not null
    group by all
),

parts as (
    select
        *,
        if(scale = 1, earlier_cost, as_money(earlier_cost * scale)) as base,
        sum(earlier_cost) over kinds / nullif(sum(earlier_quantity) over kinds, 0) as earlier_rate,
        if(
            sum(quantity) over kinds = 0 or earlier_rate is null,
            cost - base,
            as_money((quantity - earlier_quantity * scale) * earlier_rate)
        ) as volume
    from paid
    window kinds as (partition by resource)
),

teams as (
    select
        team,
        sum(base) as earlier_cost,
        sum(parts.cost) as cost,
        sum(parts.cost - base) as change,
        sum(parts.volume) as volume,
        sum(parts.cost - base - parts.volume) as price
    from parts
    group by team
),

rounded as (
    select
        teams.*,
        whole_cents(earlier_cost, null, unit, true, team) as earlier_amount,
        whole_cents(cost, null, unit, true, team) as amount,
        amount - earlier_amount as change_amount,
        -- What rounding leaves over goes to the volume, unless that did not change.
        if(cents(volume, unit) = 0 and cents(price, unit) <> 0, change_amount, cents(price, unit)) as price_amount
    from teams
    cross join money_unit
)

select
    *,
    change_amount - price_amount as volume_amount
from rounded

-- The explained subject's rows of listed_change, without corrections. Each part is in cents that add up to change_part.
with items as (
    select
        listed_change.*,
        row_number() over (order by summed > 0 asc, abs(cost - earlier_cost) desc, kind asc, item asc) as place
    from listed_change
    semi join explained_subject using (scope, subject)
    left join charge_kind using (kind)
    where charge_kind.focus_class is null
),

totals as (
    select list(amount order by place) as parts
    from change_part
    semi join explained_subject using (scope, subject)
)

select
    place,
    kind,
    item,
    summed,
    whole_cents(volume, parts[1], money_unit.unit, true, place) as volume_amount,
    whole_cents(price, parts[2], money_unit.unit, true, place) as price_amount,
    whole_cents(rules, parts[3], money_unit.unit, true, place) as rules_amount,
    volume_amount + price_amount + rules_amount as change_amount
from items
cross join totals
cross join money_unit

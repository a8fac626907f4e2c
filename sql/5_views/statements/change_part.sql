-- Volume, price and rules, in cents that add up to the subject's change. One row per subject and part.
with sums as (
    select
        scope,
        subject,
        [sum(volume), sum(price), sum(rules)] as costs
    from subject_change
    inner join charge_kind using (kind)
    where charge_kind.focus_class is null
    group by all
)

select
    scope,
    subject,
    parts.place,
    parts.part,
    whole_cents(sums.costs[parts.place], subject_total.change, unit, (scope, subject), parts.place) as amount
from subject_total
left join sums using (scope, subject)
cross join (values (1, 'volume'), (2, 'price'), (3, 'rules')) as parts (place, part)
cross join money_unit

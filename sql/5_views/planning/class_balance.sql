-- What a class's rates have left over, as a running balance. One row per class and month in which it had a rate.
-- All months count, so that what one rate made up for the one before is not carried twice.
-- `adjusted` sums those months' true-ups and corrections that no team bears. They have no class.
with adjustments as (
    select
        month_of(coalesce(original_day, day)) as month,
        sum(cost) as cost
    from ledger
    inner join charge_kind using (kind)
    where is_one_time and is_pseudo_team(team)
    group by all
)

select
    recovery.class as node_class,
    month,
    sum(recovery.difference + recovery.idle_spread) over so_far as left_over,
    sum(coalesce(adjustments.cost, 0)) over so_far as adjusted
from recovery
left join adjustments using (month)
where recovery.has_rate
window so_far as (partition by recovery.class order by month)

-- All cost by the keys of keyed_cost, against the days that the report is compared with. One row per value of the keys
-- that has cost in either period, so that the changes add up. They leave out corrections, in both periods.
with summed as (
    select
        columns('^key_'),  -- noqa: AL03
        day >= first_day as is_current,
        kind,
        sum(keyed_cost.cost) as cost,
        sum(keyed_cost.unused_cost) as unused,
        sum(keyed_cost.unmeasured_cost) as unmeasured
    from keyed_cost
    cross join report_period
    where day between first_day and last_day or day between against_first_day and against_last_day
    group by all
),

compared as (
    select
        columns('^key_'),  -- noqa: AL03
        not bool_or(is_current) as has_ended,
        sum(if(is_current, cost, 0)) as total_cost,
        sum(if(is_current and focus_class is not null, cost, 0)) as correction_cost,
        sum(if(is_current and capacity = 'held', cost, 0)) as held_cost,
        sum(if(is_current, unused, 0)) as unused_cost,
        sum(if(is_current, unmeasured, 0)) as unmeasured_cost,
        sum(if(is_current or focus_class is not null, 0, cost)) as earlier
    from summed
    inner join charge_kind using (kind)
    group by all
)

select
    compared.* exclude (earlier),
    total_cost = correction_cost as is_only_corrections,
    share_of(unused_cost, held_cost) as unused_share,
    case
        when against_first_day is null then null
        when against_scale = 1 then earlier
        else as_money(earlier * against_scale)
    end as earlier_cost,
    total_cost - correction_cost - earlier_cost as change,
    share_of(change, earlier_cost) as change_share
from compared
cross join report_period
where not has_ended or earlier <> 0

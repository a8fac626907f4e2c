-- subject_rate over all teams. One row per node class and resource.
select
    node_class,
    resource,
    unit,
    max(subject_rate.last_day) as last_day,
    as_price(sum(subject_rate.cost) / nullif(sum(subject_rate.hours), 0)) as rate,
    sum(subject_rate.cost - subject_rate.actual_cost) as rate_card_cost,
    sum(columns('^hours$|cost$'))  -- noqa: AL03
from subject_rate
where scope = 'team'
group by node_class, resource, unit

-- Where the rates of pods come from. One row per node class and resource.
select
    node_class,
    resource,
    unit,
    max(dated_holding.last_day) as last_day,
    as_price(sum(dated_holding.cost) / nullif(sum(dated_holding.hours), 0)) as rate,
    sum(dated_holding.cost - dated_holding.actual_cost) as rate_card_cost,
    sum(columns('^(hours|cost|(depreciation|energy|opex|site_opex|capital|rental)_cost)$'))  -- noqa: AL03
from dated_holding
group by node_class, resource, unit
having sum(dated_holding.hours) > 0

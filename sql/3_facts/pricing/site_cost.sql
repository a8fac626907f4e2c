-- The day's shared opex, and the number of nodes that share it. One row per site that has any.
with yearly as (
    select
        site,
        exact_sum(amount * exchange_rate) as opex_per_year
    from site_opex_line
    group by site
)

select
    yearly.site,
    yearly.opex_per_year / opex_calendar.parts_per_year as opex_cost,
    (
        select count(*) from registered_node
        where registered_node.site = yearly.site and registered_node.is_in_service
    ) as nodes
from yearly
cross join opex_calendar

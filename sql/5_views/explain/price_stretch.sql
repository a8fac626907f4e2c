-- How the traced hours at each price give `line_rate`, the mean rate of their class and resource.
-- One row per class, price, resource and rate of the rate card. A class's prices are numbered by their first use.
-- The price book of book_day has the price, for book_nodes. All of those nodes were used.
with marked as materialized (
    select
        marked_stretch.*,
        cluster || '/' || node as name,
        node_price.unit,
        node_price.unit_price,
        node_price.energy_cost / node_price.capacity_hours as energy_price,
        node_price.capital_cost / node_price.capacity_hours as capital_price,
        max(day) over (partition by marked_stretch.node_class, marked_stretch.mark) as book_day
    from marked_stretch
    inner join node_price using (day, cluster, node, resource)
),

prices as (
    select
        node_class,
        mark,
        list_sort(list(distinct name) filter (where day = book_day)) as book_nodes,
        row_number() over (partition by node_class order by min(first_day), min(name), mark) as number
    from marked
    group by node_class, mark
),

stretches as (
    select
        node_class,
        prices.number,
        resource,
        unit,
        card_rate,
        mark['is_rented'] as is_rented,
        mark['energy'] is null as has_daily_energy,
        mark['capital'] is null as has_daily_capital,
        book_day,
        prices.book_nodes,
        min(marked.first_day) as first_day,
        max(marked.last_day) as last_day,
        list_sort(list(distinct marked.name)) as nodes,
        sum(marked.hours) as hours,
        sum(marked.cost) as cost,
        as_price(sum(marked.cost) / sum(marked.hours)) as rate,
        as_price(sum(priced(marked.hours, marked.unit_price)) / sum(marked.hours)) as actual_rate,
        as_price(exact_sum(marked.hours * marked.energy_price) / sum(marked.hours)) as energy_rate,
        as_price(exact_sum(marked.hours * marked.capital_price) / sum(marked.hours)) as capital_rate
    from marked
    inner join prices using (node_class, mark)
    group by all
)

select
    *,
    sum(hours) over lines as line_hours,
    sum(cost) over lines as line_cost,
    as_price(line_cost / line_hours) as line_rate
from stretches
window lines as (partition by node_class, resource)

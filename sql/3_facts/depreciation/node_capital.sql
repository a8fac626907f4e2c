-- Depreciation: what a node cost to buy, and how much of that this day writes off.
-- One row per row of the price book.
with amounts as (
    select
        node_id,
        exact_sum(if(kind = 'capex', amount * exchange_rate, 0)) as class_capex,
        exact_sum(if(kind = 'capex' and line = 'gpus', amount * exchange_rate, 0)) as class_gpu_capex,
        exact_sum(if(kind = 'paid', amount * exchange_rate, null)) as paid_capex,
        exact_sum(if(kind = 'residual', amount * exchange_rate, 0)) as residual_value
    from node_amount
    group by node_id
),

-- Life and age are in days, or in months under `depreciation: monthly`.
lives as (
    select
        registered_node.node_id,
        registered_node.depreciation_years * if(run_day.depreciation = 'monthly', 12, 365) as life,
        list_transform([run_day.day, run_day.day + 1], lambda moment: if(
            run_day.depreciation = 'monthly',
            date_diff('month', registered_node.depreciation_from, moment)
            + (dayofmonth(moment) - 1) / days_in_month(moment)
            - (dayofmonth(registered_node.depreciation_from) - 1) / days_in_month(registered_node.depreciation_from),
            moment - registered_node.depreciation_from
        )) as ages
    from registered_node
    cross join run_day
),

spent as (
    select
        node_id,
        life,
        least(greatest(ages[1], 0), life) as by_morning,
        least(greatest(ages[2], 0), life) as by_night
    from lives
)

select
    amounts.node_id,
    coalesce(amounts.paid_capex, amounts.class_capex) as capex,
    amounts.residual_value,
    coalesce(amounts.class_gpu_capex / nullif(amounts.class_capex, 0), 0) as gpu_capex_share,
    (capex - amounts.residual_value) * (spent.by_night - spent.by_morning) / spent.life as depreciation_cost,
    capex - (capex - amounts.residual_value) * (spent.by_morning / spent.life) as opening_book_value
from amounts
inner join spent on amounts.node_id = spent.node_id

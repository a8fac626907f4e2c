-- One row is a purchase of a node or a shared asset, with the day's depreciation and cost of capital. Lines with the
-- same life are one purchase. The main purchase is the lines without `years` or `from` of their own.
with owners as (
    select
        node_id,
        depreciation_from,
        depreciation_years,
        gpus,
        power_kw
    from registered_node
    union all by name
    select
        node_id,
        depreciation_from,
        depreciation_years
    from shared_asset
),

lines as (
    select
        node_amount.*,
        coalesce(node_amount.since, owners.depreciation_from) as first_day,
        coalesce(node_amount.years, owners.depreciation_years) as life_years,
        node_amount.amount * node_amount.exchange_rate * units_of(node_amount.per, owners.gpus, owners.power_kw)
            as worth
    from node_amount
    inner join owners on node_amount.node_id = owners.node_id
    where node_amount.kind <> 'opex'
),

amounts as (
    select
        node_id,
        since,
        first_day,
        life_years,
        since is null and years is null as is_main,
        list(line order by line) filter (where kind = 'capex') as line_names,
        exact_sum(if(kind = 'capex', worth, 0)) as class_capex,
        exact_sum(if(kind = 'capex' and line = 'gpus', worth, 0)) as class_gpu_capex,
        exact_sum(if(kind = 'paid', worth, null)) as paid_capex,
        exact_sum(if(kind = 'residual', worth, 0)) as residual_value
    from lines
    group by all
),

-- Life and age are in days, or in months under `depreciation: monthly`.
lives as (
    select
        amounts.*,
        -- The register's price is for all that came with the node. Prepaid lines keep their amounts out of it.
        sum(exact(if(amounts.since is null and not amounts.is_main, amounts.class_capex, 0)))
            over (partition by amounts.node_id) as prepaid,
        amounts.life_years * if(run_day.depreciation = 'monthly', 12, 365) as life,
        list_transform([run_day.day, run_day.day + 1], lambda moment: if(
            run_day.depreciation = 'monthly',
            date_diff('month', amounts.first_day, moment)
            + (dayofmonth(moment) - 1) / days_in_month(moment)
            - (dayofmonth(amounts.first_day) - 1) / days_in_month(amounts.first_day),
            moment - amounts.first_day
        )) as ages
    from amounts
    cross join run_day
),

spent as (
    select
        *,
        coalesce(paid_capex - prepaid, class_capex) as capex,
        least(greatest(ages[1], 0), life) as by_morning,
        least(greatest(ages[2], 0), life) as by_night
    from lives
)

select
    spent.node_id,
    spent.is_main,
    spent.since,
    spent.first_day,
    spent.life_years,
    spent.line_names,
    spent.class_capex,
    spent.class_gpu_capex,
    spent.capex,
    spent.residual_value,
    (spent.capex - spent.residual_value) * (spent.by_night - spent.by_morning) / spent.life as depreciation_cost,
    spent.capex - (spent.capex - spent.residual_value) * (spent.by_morning / spent.life) as opening_book_value,
    opening_book_value * capital_rate.rate / days_in_year(run_day.day) as capital_cost
from spent
cross join run_day
cross join capital_rate

-- One row is a cost that a site's nodes share this day: a shared asset, or a set of opex lines with the same terms.
-- With `per`, the opex is that of one unit.
with opex as (
    select
        site,
        per,
        period,
        classes,
        coalesce(per, shared_by) as unit,
        list(struct_pack(line, amount, currency, exchange_rate) order by line) as lines,
        exact_sum(amount * exchange_rate) as opex
    from site_opex_line
    group by all
),

costs as (
    select
        opex.*,
        opex.opex / if(opex.period = 'month', opex_calendar.parts_per_month, opex_calendar.parts_per_year) as opex_cost,
        opex.opex * if(opex.period = 'month', 12, 1) as opex_per_year,
        0 as depreciation_cost,
        0 as capital_cost
    from opex
    cross join opex_calendar
    union all by name
    select
        shared_asset.site,
        shared_asset.asset,
        shared_asset.node_id as asset_id,
        shared_asset.classes,
        shared_asset.shared_by as unit,
        0 as opex_cost,
        0 as opex_per_year,
        node_capital.depreciation_cost,
        node_capital.capital_cost
    from shared_asset
    inner join node_capital on shared_asset.node_id = node_capital.node_id
    where shared_asset.is_in_service
)

select
    *,
    asset is null and unit = 'node' and per is null and classes is null as is_equal,
    row_number() over (order by site, asset, period = 'month', lines) as cost_id
from costs

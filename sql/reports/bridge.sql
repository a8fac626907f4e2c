-- From the price book and the vendors to who bears the cost. One row; its first five amounts equal its last four.
with book as (
    select
        coalesce(sum(depreciation_cost), 0) as depreciation,
        coalesce(sum(energy_cost), 0) as energy,
        coalesce(sum(opex_cost), 0) as opex,
        coalesce(sum(site_opex_cost), 0) as site_opex
    from node_price
    cross join report_period
    where day between first_day and last_day
),

borne as (
    select
        coalesce(sum(external_token_cost), 0) as external,
        coalesce(sum(total_cost) filter (where team = '__idle__'), 0) as idle,
        coalesce(sum(total_cost) filter (where team = '__unobserved__'), 0) as unobserved,
        coalesce(sum(total_cost) filter (where team = '__unowned__'), 0) as unowned,
        coalesce(sum(total_cost), 0) - idle - unobserved - unowned as teams
    from team_summary
)

select
    book.*,
    borne.*
from book cross join borne

-- Where the report's total comes from. One row.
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
        coalesce(sum(adjustment_cost), 0) as adjustments,
        coalesce(sum(correction_cost), 0) as corrections
    from team_summary
)

select
    book.*,
    borne.*
from book cross join borne

-- The two kinds of opex in the report's total, which recovered_cost has as one part. One row.
select
    coalesce(sum(opex_cost), 0) as opex,
    coalesce(sum(site_opex_cost), 0) as site_opex
from node_price
cross join report_period
where day between first_day and last_day

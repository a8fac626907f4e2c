-- Alerts cover only the last 7 days that were run, so that a backfill does not flood the channel. One row.
select
    max(day) - 6 as since,
    max(day) as until
from node_price

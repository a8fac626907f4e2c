-- What was paid for each rented class with GPUs, against the card-hours that it had. One row per class.
-- The whole node's cost counts, as in a provider's price for a GPU-hour. Bursts are rare, so a class without hours in
-- the report's month has its latest month before, or else its first one after.
with priced as (
    select
        month_of(day) as month,
        node_class,
        arg_max(site, day) as provider,
        arg_max(gpu_model, day) as gpu_model,
        sum(if(resource = 'gpu', capacity_hours, 0)) as gpu_hours,
        sum(rental_cost) as rent
    from node_price
    where is_rented
    group by all
    having gpu_hours > 0
),

-- With the true-ups from bills, and the corrections that later months booked.
paid as (
    select
        cost_month as month,
        origin as node_class,
        sum(cost) as paid
    from recovered_cost
    where part = 'rented'
    group by all
)

select
    priced.* replace (strftime(priced.month, '%Y-%m') as month),
    paid.paid,
    paid.paid / priced.gpu_hours as gpu_hour
from priced
inner join paid using (month, node_class)
cross join report_period
qualify row_number() over (partition by node_class order by priced.month > first_day, abs(priced.month - first_day)) = 1

-- What a rented node costs for the day. One row per node that was there. Skipped without rented_class.
select
    rented_time.node_id,
    rented_time.cluster,
    rented_time.node,
    rented_time.hours,
    rented_class.*,
    rented_time.hours * rented_class.price_per_hour * rented_class.exchange_rate as rent
from rented_time
inner join rented_class using (node_class)

-- One row says what a rented node that was there costs for the day. Skipped without rented_class.
select
    rented_time.node_id,
    rented_time.cluster,
    rented_time.node,
    rented_time.hours,
    rented_class.*,
    rented_time.hours * rented_class.price_per_hour * rented_class.exchange_rate as rent
from rented_time
inner join rented_class using (node_class)

-- One row gives the size of a node or a storage pool of the register, or of a rented node. Its key is node_id.
select
    *,
    false as is_rented
from registered_size
union all by name
select
    * exclude (rule),
    true as is_rented
from priced_rental

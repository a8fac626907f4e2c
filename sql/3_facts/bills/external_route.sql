-- One row is a distinct set of names and a host by which the gateways call an external model.
select distinct
    model,
    model_id,
    logged_model,
    lower(api_base_host) as host
from counted_request
where hosting = 'external' and exists (select 1 from bill_source)

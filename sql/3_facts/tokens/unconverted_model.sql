-- One row is an external model that was used, and whose currency has no rate on the day. Any row fails the day.
select distinct
    model_entry.model,
    model_entry.currency
from counted_request
inner join model_entry on counted_request.model = model_entry.model
where
    model_entry.hosting = 'external' and model_entry.exchange_rate is null
    and (counted_request.has_spend or model_entry.vendor_input_price is not null)

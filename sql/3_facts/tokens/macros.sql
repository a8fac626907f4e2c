-- An external request costs the gateway's spend, else the vendor's prices in the settings, else an unknown amount.
create macro vendor_cost(requests, has_spend, model) as
model.exchange_rate * if(
    has_spend,
    requests.spend,
    (
        (requests.input_tokens - requests.cached_tokens) * model.vendor_input_price
        + requests.cached_tokens * coalesce(model.vendor_cached_price, model.vendor_input_price)
        + requests.output_tokens * model.vendor_output_price
    ) / 1e6
);

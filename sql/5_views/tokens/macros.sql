-- The mean price of a million tokens. Those without a known cost are left out.
create macro mean_token_price(cost, input_tokens, output_tokens, unpriced_tokens) as
per_million(cost, input_tokens + output_tokens - unpriced_tokens);
-- Only a self-hosted model has such a part of its cost. It is unknown if a month was closed before it was worked out.
create macro serving_part_of(part, cost, hosting) as
if(hosting <> 'self_hosted' or bool_or(cost <> 0 and part is null), null, sum(part));

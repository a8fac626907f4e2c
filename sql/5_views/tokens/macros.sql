-- The mean price of a million tokens. Those without a known cost are left out.
create macro mean_token_price(calls) as
per_million(sum(cost_of_tokens(calls)), sum(calls.input_tokens + calls.output_tokens - calls.unpriced_tokens));
-- A model's unit and weights can differ from month to month.
create macro only_value(text) as if(count(text) = count(*) and min(text) = max(text), min(text), null);
create macro total_quantity(calls) as if(only_value(calls.unit) is null, null, sum(calls.quantity));
create macro mean_unit_price(calls) as as_rate(sum(calls.cost) / nullif(total_quantity(calls), 0));
create macro listed_values(text) as nullif(array_to_string(list_sort(list_distinct(list(text))), ' and '), '');
-- Only a self-hosted model has such a part of its cost. It is unknown if a month was closed before it was worked out.
create macro serving_part_of(part, cost, hosting) as
if(hosting <> 'self_hosted' or bool_or(cost <> 0 and part is null), null, sum(part));

-- Spend is shown as quantity × price. Without tokens, or with too few to carry it, the price is per request.

create macro is_by_token(tokens, spend) as tokens * highest_price() > cast(spend as double) * 1e6;
-- FOCUS wants cost = price × quantity within a billionth. Only a nearly free model needs the product for that.
create macro spend_as_priced(spend, product) as if(abs(spend - product) < 5e-10 * greatest(spend, 1), spend, product);

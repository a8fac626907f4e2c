-- Spend is shown as quantity × price. Without tokens, or with too few to carry it, the price is per request.

create macro is_by_token(tokens, spend) as tokens * highest_price() > cast(spend as double) * 1e6;
-- FOCUS wants cost = price × quantity within a billionth. Only a nearly free model needs the product for that.
create macro spend_as_priced(spend, product) as if(abs(spend - product) < 5e-10 * greatest(spend, 1), spend, product);

-- Tokens have no one quantity, as they are weighted.
create macro quantity_in(unit, calls) as
case unit
    when 'audio_seconds' then calls.audio_seconds
    when 'images' then calls.images
    when 'duration' then calls.duration
    when 'requests' then calls.requests
end;
-- Rates are for a million weighted tokens, so one of any other unit weighs that much.
create macro weight_of(calls, model) as
if(model.unit = 'tokens', weighted_tokens(calls, model), cast(calls.quantity as double) * 1e6);
create macro priced_unit(unit) as
case unit
    when 'tokens' then '1000000 Tokens'
    when 'audio_seconds' then 'Audio-Seconds'
    when 'images' then 'Images'
    when 'duration' then 'Call-Seconds'
    when 'requests' then 'Requests'
end;
create macro counts_of(calls) as [calls.requests, calls.input_tokens, calls.cached_tokens, calls.output_tokens];

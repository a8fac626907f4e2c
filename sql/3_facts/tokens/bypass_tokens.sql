-- One row gives the tokens that no gateway logged and that a model's `engine_metrics` counted, if there are any.
select
    model,
    greatest(more_input, 0) as input_tokens,
    least(greatest(more_cached, 0), input_tokens) as cached_tokens,
    greatest(more_output, 0) as output_tokens
from engine_balance
where is_selected and not is_counted_twice and input_tokens + output_tokens > 0

-- A row's tokens in three kinds that do not overlap, each divided by `total`.
create macro by_kind(tokens, total) as
{
    'input': (tokens.input_tokens - tokens.cached_tokens) / total,
    'cached': tokens.cached_tokens / total,
    'output': tokens.output_tokens / total
};
create macro whole_cards(hours_in_a_day) as cast(ceil(round(hours_in_a_day / 24, 6)) as integer);

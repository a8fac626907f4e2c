-- A row's tokens in three kinds that do not overlap, each divided by `total`.
create macro by_kind(tokens, total) as
{
    'input': (tokens.input_tokens - coalesce(tokens.cached_tokens, 0)) / total,
    'cached': coalesce(tokens.cached_tokens, 0) / total,
    'output': tokens.output_tokens / total
};
create macro whole_cards(hours_in_a_day) as cast(ceil(round(hours_in_a_day / 24, 6)) as integer);

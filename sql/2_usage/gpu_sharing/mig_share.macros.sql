-- The share of a card that a MIG profile takes; 1 without a profile. Only the number before "g" is reliable.
create macro card_fraction(profile, gpu_model) as
coalesce(
    try_cast(regexp_extract(profile, '(?:^|[^0-9])([1-7])g[._]', 1) as integer)
    / case when regexp_matches(coalesce(gpu_model, ''), '(?i)\bA30\b') then 4 else 7 end,
    1
);

-- These macros compare the names by which bills, gateways and settings know sellers and models.

create macro words_of(text) as regexp_extract_all(lower(coalesce(text, '')), '[\pL\pN]+');
-- A company is known by its first word, as "Mistral" and "Mistral AI" are one.
create macro mentions(text, company) as coalesce(list_contains(words_of(text), words_of(company)[1]), false);
create macro says(text, pattern) as
regexp_matches(regexp_replace(lower(coalesce(text, '')), '[^\pL\pN]+', ' ', 'g'), pattern);

-- The large clouds go by several names, and sell much besides models and nodes.
create macro cloud_of(text) as
case
    when says(text, '\baws\b|amazon|bedrock') then 'aws'
    when says(text, 'azure|microsoft') then 'azure'
    when says(text, '\bgcp\b|google|vertex|gemini') then 'google'
    when says(text, '\boci\b|oracle') then 'oracle'
end;

-- A model's name is compared without its route, its snapshot's date and the kind of token.
create macro bare_model(name) as
regexp_replace(
    regexp_replace(lower(name), '(,| usage).*', ''),
    '^.*([|/]|anthropic\.)|[-@](\d{4}-?\d\d-?\d\d|\d{4}$|latest$|0$|v\d+:\d+$)', '', 'g'
);
-- Vendors have put the version both before and after the family, so only the order of the numbers counts.
create macro model_key(name) as
list_sort(regexp_extract_all(bare_model(name), '\pL+'))
|| list_filter([array_to_string(regexp_extract_all(bare_model(name), '\d+'), '.')], lambda version: version <> '');
-- A name with a version, as gpt-4o, is the vendor's own. Any other may be an alias that a bill does not know.
create macro is_versioned(name) as regexp_matches(bare_model(name), '(gpt|claude|embedding)\D*\d|^o\d');

-- A bill and an estimate agree if they are within 5 %.
create macro agrees(billed, estimated) as abs(billed - estimated) * 20 <= estimated;
-- An estimate can be billed this many days later.
create macro billing_delay() as 3;

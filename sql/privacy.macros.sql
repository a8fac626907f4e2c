-- These macros mask e-mail addresses and API keys before anything is stored. docs/concepts/privacy.md lists them.

create macro address_pattern() as
'(?i:[^\s@"](@|%40|\\u0040|_at_)[^\s@"/]+(\.|%2e)(([a-z]|[^\x00-\x7f]){2}|\\u)'
-- As JupyterHub fits an address into a Kubernetes name: joe-40example-2ecom, or joe-example-com---1a2b3c4d.
|| '|[a-z0-9][-_]40[\w-]+[-_]2e(com|org|net|edu|gov|io|ai|eu|uk|info|tech|cloud|local|test|example)([^a-z0-9]|$)'
|| '|[a-z0-9][-_]40[a-z][a-z0-9][\w-]*[-_]2e[a-z]{2,3}(--|[^\w-]|$)|(jupyter|claim)-[\w-]+-40[\w-]+-2e[a-z]{2}'
|| '|[a-z0-9]-[a-z0-9]+-[a-z]{2,6}---[0-9a-f]{8}\b)';
create macro key_pattern() as
-- Names start with sk- too, so the rest must look random.
'(^|%20|[^A-Za-z0-9])(sk-([\w-]*([A-Z][\w-]{5}|[a-z0-9]{20}|\d{6})|\d{4}|[a-z]*\d[a-z0-9]{5})|[Bb]earer \S'
|| '|(hf|gsk|r8|gh[pousr]|sk_live|sk_test)_[A-Za-z0-9]{20}|(xai|pplx)-[A-Za-z0-9]{20}'
|| '|(nvapi-|glpat-|github_pat_|xox[abprs]-|AIza)[\w-]{20}|A[KS]IA[A-Z0-9]{16}|eyJ[\w-]{8,}\.eyJ)';
create macro is_private(text) as regexp_matches(text, address_pattern() || '|' || key_pattern());
-- A gateway knows a key by its SHA-256. Only aliases of keys and users are searched, as model ids are hashes too.
create macro holds_hash(text) as case when strlen(text) >= 64 then regexp_matches(text, '[0-9a-fA-F]{64}') end;
-- A name that was masked before the workspace had its key keeps that mask. finops/store/masks.py sets the variables.
create macro unkeyed_digits(text) as left(sha256(text), 12);
create macro keeps_mask(text) as getvariable('kept_masks') is not null and contains(
    string_split(cast(getvariable('kept_masks') as varchar), ',')[cast('0x' || left(sha256(text), 3) as integer) + 1],
    unkeyed_digits(text)
);
create macro keyed_digits(text) as
case
    when keeps_mask(text) then unkeyed_digits(text)
    -- An address is the same in any case, and once it is masked that can no longer be seen.
    when keeps_mask(lower(text)) then unkeyed_digits(lower(text))
    else left(sha256(getvariable('mask_key') || lower(text)), 12)
end;
-- An address that has been erased has random digits. The lambda keeps its argument from being planned twice.
create macro current_digits(digits) as
list_transform(
    [digits], lambda own: coalesce(label_value(cast(getvariable('replaced_masks') as varchar), own), own)
)[1];
-- In one workspace a text always gets the same mask, so sources agree on a name. JupyterHub's prefix stays, for rules.
create macro mask_of(text) as
case when starts_with(text, 'jupyter-') then 'jupyter-' when starts_with(text, 'claim-') then 'claim-' else '' end
|| 'masked-' || current_digits(keyed_digits(text));
create macro masked(text) as case when is_private(text) then mask_of(text) else text end;
-- With INGEST_POD_UID the name is followed by a space and the pod's id.
create macro masked_pod(pod) as masked(split_part(pod, ' ', 1)) || substr(pod, length(split_part(pod, ' ', 1)) + 1);
create macro is_masked(text) as contains(text, 'masked-') and regexp_matches(text, 'masked-[0-9a-f]{12}');
create macro mask_digits(text) as regexp_extract_all(text, 'masked-([0-9a-f]{12})', 1);
create macro masked_labels(labels) as
case
    when is_private(labels)
        then
            try(cast(to_json(map_from_entries(list_transform(
                map_entries(cast(cast(labels as json) as map (varchar, varchar))),
                lambda entry: (masked(entry.key), masked(entry.value))
            ))) as varchar))
    else labels
end;

-- One row is a key of a selector. Its patterns are masked and normalised like the names that they are matched with.
-- A job may name its account in any case, and its record has it in lower case.
select
    * replace (list_transform(
        if(field = 'account', globs || list_transform(globs, lambda pattern: lower(pattern)), globs),
        lambda pattern: nfc_normalize(masked(pattern))
    ) as globs)
from selector_condition

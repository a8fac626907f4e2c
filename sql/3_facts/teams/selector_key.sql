-- The keys of each selector, spelled as the names that they are matched with. One row per selector and key.
select * replace (list_transform(globs, lambda pattern: nfc_normalize(masked(pattern))) as globs)
from selector_condition

-- One row gives a tag_key's tags as FOCUS writes them.
-- The keys team and namespace are our own, so a dimension of such a name gets a prefix.
select
    tag_key,
    to_json(map(
        list_transform(map_keys(tags), lambda name: if(name in ('team', 'namespace'), 'dimension:', '') || name),
        map_values(tags)
    )) as text
from tag_set

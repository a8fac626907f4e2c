-- One row gives the wanted tags of a distinct set of tag cells. The first cell that has a key wins.
with cell_set as (
    select distinct [allocated_tags, tags, labels, vendor_tags, project_labels] as cells
    from bill_cell_group
),

cell as (
    select
        cells,
        bill_text(unnest(cells)) as text,
        generate_subscripts(cells, 1) as place
    from cell_set
),

parsed as (
    select
        cells,
        place,
        tag_entries(text) as entries
    from cell
    where text is not null
),

entry as (
    select
        cells,
        place,
        unnest(entries) as tag
    from parsed
),

wanted as (
    select unnest(tag_keys) as key from bill_file
),

chosen as (
    select
        cells,
        wanted.key,
        arg_min(tag['value'], (place, tag['key'] <> key, lower(tag['key']) <> lower(key), tag['key'])) as value
    from entry
    inner join wanted on plain_tag_key(tag['key']) = plain_tag_key(wanted.key)
    where trim(tag['value']) <> ''
    group by all
),

kept as (
    select
        cells,
        cast(to_json(map_from_entries(list_sort(list((key, masked(value)))))) as varchar) as tags
    from chosen
    group by all
),

checked as (
    select
        cells,
        bool_or(entries is null or len(list_filter(entries, lambda tag: tag.key is null)) > 0) as is_unreadable
    from parsed
    group by all
)

select * from checked left join kept using (cells)

-- One row is a resource in a distinct `gres` of jobs, named as kube-state-metrics would spell it.
with asked as (
    select gres from job_record
    union
    select gres from stored_job_wait
),

entries as (
    select
        gres,
        unnest(string_split(gres, ',')) as entry
    from asked
),

counts as (
    select
        gres,
        'gres_' || regexp_replace(regexp_extract(entry, '^[^:=]+'), '[^a-z0-9]', '_', 'g') as kind,
        regexp_replace(regexp_extract(entry, ':(.*)=', 1), '[^a-z0-9]', '_', 'g') as card_type,
        cast(split_part(entry, '=', 2) as double) as devices
    from entries
),

kinds as (
    select
        gres,
        kind,
        exact_sum(if(card_type = '', devices, 0)) as in_all,
        exact_sum(if(card_type = '', 0, devices)) as with_type
    from counts
    group by gres, kind
    qualify not (bool_or(is_gres_gpu(kind)) over (partition by gres) and describes_gpu(kind))
)

-- The entry without a type includes those with one.
select
    gres,
    kind as resource,
    if(kind = 'gres_gpu', in_all - with_type, greatest(in_all, with_type)) as devices
from kinds
union all
select
    gres,
    kind || '_' || card_type as resource,
    exact_sum(devices) as devices
from counts
where kind = 'gres_gpu' and card_type <> ''
group by all

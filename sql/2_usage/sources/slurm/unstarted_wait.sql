-- One row is the wait of a job that held nothing this day. It waits for the kind of card that it got later. Else it is
-- the kinds that fit its type of GPU, less those on which only other partitions ran.
-- Fills source_wait. Skipped without stored_job_wait.
with waits as (
    select
        cluster,
        pod_key,
        job,
        partition,
        gres,
        nullif(host, '') as host,
        eligible_at,
        to_ms,
        tasks,
        status
    from unstarted_job
    union all
    select
        cluster,
        pod_key,
        job,
        partition,
        gres,
        nodes[1] as host,
        eligible_at,
        final_ms as to_ms,
        1 as tasks,
        null as status
    from job_run
    where is_instant and eligible_at < started_at
),

sizes as (
    select * from node_size
    where is_in_service and gpus > 0
),

seen as (
    select distinct
        cluster,
        card_kind(sizes) as kind,
        job_run.partition,
        job_run.gres
    from job_node
    inner join job_run using (run_id, cluster)
    inner join sizes using (cluster, node)
),

kinds as (
    select
        cluster,
        card_kind(sizes) as kind,
        arg_min(sizes, sizes.node_id) as size,
        list(short_name(sizes.node)) as hosts
    from sizes
    group by all
),

uses as (
    select
        cluster,
        kind,
        list(distinct seen.partition) as partitions,
        list_distinct(flatten(list(job_device.resources))) as resources
    from seen
    left join job_device using (gres)
    group by cluster, kind
),

asked as (
    select distinct
        cluster,
        partition,
        gres,
        host
    from waits
),

-- Of the kinds, those with the best evidence count. A job may name several partitions.
scored as (
    select
        asked.*,
        kinds.kind,
        cards_taken(job_device, kinds.size) as cards,
        list_filter(job_device.resources, lambda name: starts_with(name, 'gres_gpu_')) as types,
        [
            coalesce(list_contains(kinds.hosts, short_name(asked.host)), false),
            coalesce(
                list_has_any(types, uses.resources)
                or list_bool_or(list_transform(types, lambda name: is_of_model(name, kinds.kind))),
                false
            ),
            coalesce(list_has_any(string_split(asked.partition, ','), uses.partitions), false),
            coalesce(is_of_model('gres_gpu_' || lower(asked.partition), kinds.kind), false),
            uses.kind is null
        ] as evidence,
        -- A type that is not this kind's rules the kind out, once its own is known.
        len(types) > 0 and not evidence[1] and not evidence[2]
        and coalesce(list_bool_or(list_transform(uses.resources, lambda name: starts_with(name, 'gres_gpu_'))), false)
            as is_other_type
    from asked
    inner join job_device using (gres)
    inner join kinds using (cluster)
    left join uses using (cluster, kind)
),

-- A kind on which nothing ran may be in any partition, unless that is named for another.
placed as (
    select
        *,
        evidence[3] or evidence[4]
        or (evidence[5] and not bool_or(evidence[4]) over (partition by cluster, partition, gres, host)) as is_in_reach
    from scored
),

fitting as (
    select * from placed
    qualify rank() over (
        partition by cluster, partition, gres, host
        order by evidence[1] desc, evidence[2] desc, is_other_type asc, is_in_reach desc
    ) = 1
),

choices as (
    select
        cluster,
        partition,
        gres,
        host,
        max(fitting.cards) as cards,
        coalesce(list(kind order by kind) filter (where not is_other_type), []) as kinds
    from fitting
    group by all
)

select
    waits.cluster,
    waits.pod_key,
    waits.job as name,
    epoch_ms(waits.eligible_at) as since_ms,
    since_ms as from_ms,
    waits.to_ms,
    waits.tasks as jobs,
    choices.cards,
    choices.kinds,
    waits.status
from waits
inner join choices
    on
        waits.cluster = choices.cluster and waits.gres = choices.gres
        and waits.partition is not distinct from choices.partition and waits.host is not distinct from choices.host

-- Slurm's jobs, divided over their nodes, with the columns of `container`. One row per run, host and hour.
-- Skipped without stored_job.
with hosts as (
    select
        run_id,
        cluster,
        unnest(nodes) as host
    from job_run
),

placed as (
    select
        run_id,
        cluster,
        hour_ms,
        job_hour.started_ms,
        job_hour.ended_ms,
        job_hour.bridged_share,
        arg_max(job_host.node, (
            least(job_hour.ended_ms, job_host.ended_ms) - greatest(job_hour.started_ms, job_host.started_ms),
            job_host.node
        )) as node
    from job_hour
    inner join hosts using (run_id)
    inner join job_host using (cluster, host, hour_ms)
    group by run_id, cluster, host, hour_ms, job_hour.started_ms, job_hour.ended_ms, job_hour.bridged_share
),

sizes as (
    select
        cluster,
        node,
        coalesce(max(cast(capacity as double)) filter (where resource = 'gpu'), 0) as cards,
        max(cast(capacity as double)) filter (where resource = 'cpu') as cores,
        max(cast(capacity as double)) filter (where resource = 'ram') as gib
    from node_capacity
    group by cluster, node
),

-- A node that is known to have no cards takes no part of a job's, unless none has any.
spread as (
    select
        run_id,
        hour_ms,
        count(*) as hosts,
        count(*) filter (where coalesce(sizes.cards, 1) > 0) as card_hosts,
        list(sizes.cards) filter (where coalesce(sizes.cards, 1) > 0) as all_cards,
        list(sizes.cores) as all_cores,
        list(sizes.gib) as all_gib
    from placed
    left join sizes using (cluster, node)
    group by run_id, hour_ms
    having count(*) > 1
),

weighted as (
    select
        placed.*,
        case
            when spread.hosts is null then 1
            when spread.card_hosts = 0 then 1 / spread.hosts
            when coalesce(sizes.cards, 1) > 0 then host_share(job_device.gpus, sizes.cards, spread.all_cards)
        end as card_share,
        if(spread.hosts is null, 1, host_share(job_run.cpu_cores, sizes.cores, spread.all_cores)) as cpu_share,
        if(spread.hosts is null, 1, host_share(job_run.ram_gib, sizes.gib, spread.all_gib)) as ram_share
    from placed
    inner join job_run using (run_id, cluster)
    left join job_device using (gres)
    left join sizes using (cluster, node)
    left join spread using (run_id, hour_ms)
)

select
    weighted.cluster,
    'slurm' as source,
    weighted.node,
    job_run.namespace,
    job_run.job as pod,
    'job' as container,
    true as is_pod,
    job_run.workload,
    job_run.pod_key,
    weighted.hour_ms,
    weighted.started_ms,
    weighted.ended_ms,
    ms_to_hours(weighted.ended_ms - weighted.started_ms) as running_hours,
    coalesce(job_run.cpu_cores, 0) * running_hours * weighted.cpu_share as cpu_hours,
    coalesce(job_run.ram_gib, 0) * running_hours * weighted.ram_share as ram_hours,
    cast(0 as double) as gpu_hours,
    false as is_gpu_shared,
    false as is_unscraped,
    if(
        weighted.card_share > 0,
        map(job_device.resources, list_transform(job_device.counts, lambda devices: devices * weighted.card_share)),
        null
    ) as devices,
    weighted.bridged_share,
    job_run.raw_id as job_id
from weighted
inner join job_run on weighted.run_id = job_run.run_id
left join job_device on job_run.gres = job_device.gres

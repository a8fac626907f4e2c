-- Slurm's jobs, divided evenly over their nodes, with the columns of `container`. One row per run, host and hour.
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

-- A node that is known to have no cards takes no part of a job's, unless none has any.
cardless as (
    select
        cluster,
        node,
        true as has_no_cards
    from node_capacity
    group by cluster, node
    having not bool_or(resource = 'gpu')
),

weighted as (
    select
        placed.*,
        count(*) over same_run as hosts,
        count(*) filter (where has_no_cards is null) over same_run as card_hosts,
        case when card_hosts = 0 then 1 / hosts when has_no_cards is null then 1 / card_hosts end as card_share
    from placed
    left join cardless using (cluster, node)
    window same_run as (partition by run_id, hour_ms)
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
    coalesce(job_run.cpu_cores, 0) * running_hours / weighted.hosts as cpu_hours,
    coalesce(job_run.ram_gib, 0) * running_hours / weighted.hosts as ram_hours,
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

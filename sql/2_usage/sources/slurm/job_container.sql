-- One row says what a run held on one of its hosts in an hour. Skipped without stored_job.
with parts as (
    select
        job_node.*,
        job_fit.* exclude (run_id, host, hour_ms, card_share),
        coalesce(job_fit.card_share, 1) as card_share
    from job_node
    left join job_fit using (run_id, host, hour_ms)
)

select
    parts.cluster,
    'slurm' as source,
    parts.node,
    job_run.namespace,
    job_run.job as pod,
    'job' as container,
    true as is_pod,
    job_run.workload,
    job_run.pod_key,
    parts.hour_ms,
    parts.started_ms,
    parts.ended_ms,
    parts.running_hours,
    coalesce(parts.cpu_hours, job_run.cpu_cores * parts.running_hours, 0) as cpu_hours,
    coalesce(parts.ram_hours, job_run.ram_gib * parts.running_hours, 0) as ram_hours,
    cast(0 as double) as gpu_hours,
    false as is_gpu_shared,
    false as is_unscraped,
    if(
        parts.card_share > 1e-9,
        map(job_device.resources, list_transform(job_device.counts, lambda devices: devices * parts.card_share)),
        null
    ) as devices,
    parts.bridged_share,
    job_run.raw_id as job_id,
    job_run.run_key
from parts
inner join job_run on parts.run_id = job_run.run_id
left join job_device on job_run.gres = job_device.gres

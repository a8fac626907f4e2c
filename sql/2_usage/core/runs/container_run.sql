-- One row gives the run of a container in an hour. A pod is a run if it holds GPUs or belongs to a Job. Where nothing
-- says when it started, all pods of its name are one run.
with of_pods as (
    select * from source_run
    where pod is not null
),

counted as (
    select
        cluster,
        namespace,
        pod
    from gpu_container
    where not is_job
    union
    select
        cluster,
        namespace,
        pod
    from container
    where is_batch
    union
    select
        cluster,
        namespace,
        pod
    from of_pods
    where is_batch
),

pods as (
    select container.* from container
    semi join counted using (cluster, namespace, pod)
    where is_pod and not is_job and node is not null
)

select
    pods.container_id,
    coalesce(of_pods.run_key, run_key(pods.cluster, pods.namespace, pods.pod, null)) as run_key
from pods
asof left join of_pods
    on
        pods.cluster = of_pods.cluster and pods.namespace = of_pods.namespace and pods.pod = of_pods.pod
        and pods.ended_ms > of_pods.from_ms
union all
select
    container_id,
    run_key
from container
where is_job

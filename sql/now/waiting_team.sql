-- One row gives the work of a team that was waiting for cards when the last hour ended. Of work without pods, the
-- number of jobs is not known, nor when it came.
select
    pod_owner.team,
    queued_work.cluster,
    pod_owner.namespace,
    if(bool_or(queued_work.name is null), null, sum(queued_work.jobs)) as jobs,
    as_quantity(exact_sum(queued_work.cards * queued_work.jobs)) as gpus,
    make_timestamp(min(queued_work.since_ms) * 1000) as since,
    bool_or(queued_work.name is null) as is_earlier
from queued_work
inner join pod_owner using (pod_key)
where queued_work.status = 'waiting'
group by all
order by gpus desc, pod_owner.team asc, queued_work.cluster asc, pod_owner.namespace asc

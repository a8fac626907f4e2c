-- One row says what a day knows of a run. One that held nothing, as it had no length, has its workload and team here.
select
    run_day.day,
    run_record.* exclude (pod_key),
    pod_owner.workload,
    pod_owner.team
from run_record
cross join run_day
left join pod_owner on run_record.pod_key = pod_owner.pod_key

-- One row gives a workload's busiest measured container-hour, by day and resource. For GPUs it also says what was held.
select
    run_day.day,
    pod_owner.cluster,
    pod_owner.namespace,
    pod_owner.workload,
    pod_owner.team,
    pod_peak.resource,
    max(pod_peak.peak_share) as peak_share,
    max(pod_peak.most_cards) as most_cards,
    min(pod_peak.least_cards) as least_cards,
    bool_and(pod_peak.is_whole) as is_whole,
    bool_and(pod_peak.has_mig) as has_mig,
    min(pod_peak.card_gib) as card_gib
from pod_peak
cross join run_day
inner join pod_owner on pod_peak.pod_key = pod_owner.pod_key
group by all

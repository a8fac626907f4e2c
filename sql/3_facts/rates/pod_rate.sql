-- One row is the rate of a pod identity's service level, by class and resource. It wins over the class's own rate.
-- Skipped without level_rate.
select
    pod_match.pod_key,
    level_rate.node_class,
    level_rate.resource,
    arg_min(level_rate.rate, pod_match.selector_id) as rate
from pod_match
inner join level_rate using (target)
where pod_match.purpose = 'rate'
group by all

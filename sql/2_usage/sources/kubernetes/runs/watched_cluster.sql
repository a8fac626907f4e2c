-- One row is a cluster whose pods or nodes kube-state-metrics shows.
select cluster from stored_state
union
select cluster from pod_sign

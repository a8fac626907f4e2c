-- A LeaderWorkerSet or a JobSet spreads one workload over several controllers, and labels each pod with its own name.
create macro set_name(labels) as
case
    when contains(labels, 'set_sigs_k8s_io_')
        then coalesce(
            label_value(labels, 'leaderworkerset_sigs_k8s_io_name'),
            label_value(labels, 'jobset_sigs_k8s_io_jobset_name')
        )
end;

-- How Slurm shows in Kubernetes, and in the names of nodes.

create macro is_slurm_worker(labels) as
coalesce(
    label_value(labels, 'app_kubernetes_io_name') = 'slurmd' or label_value(labels, 'slurm_nebius_ai_worker') = 'true',
    false
);
create macro short_name(node) as split_part(node, '.', 1);
-- Two names that both have a domain must agree in it.
create macro may_be_one_host(name, other) as name = other or name = short_name(other) or short_name(name) = other;

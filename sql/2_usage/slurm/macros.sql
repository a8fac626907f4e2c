-- How Slurm's jobs are placed on nodes, and how Slurm shows in Kubernetes.

create macro is_slurm_worker(labels) as
coalesce(
    label_value(labels, 'app_kubernetes_io_name') = 'slurmd' or label_value(labels, 'slurm_nebius_ai_worker') = 'true',
    false
);
create macro short_name(node) as split_part(node, '.', 1);
-- Two names that both have a domain must agree in it.
create macro may_be_one_host(name, other) as name = other or name = short_name(other) or short_name(name) = other;
-- A node's part of a job's amount. It is even, unless the smallest of its nodes could not have had that much.
create macro host_share(amount, size, sizes) as
if(
    amount / len(sizes) > list_min(sizes) and list_count(sizes) = len(sizes),
    size / list_sum(list_sort(sizes)),
    1 / len(sizes)
);

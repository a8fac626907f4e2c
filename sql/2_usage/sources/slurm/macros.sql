-- These macros size Slurm's jobs, judge its answers, and recognise its pods in Kubernetes.

create macro is_slurm_worker(labels) as
coalesce(
    label_value(labels, 'app_kubernetes_io_name') = 'slurmd' or label_value(labels, 'slurm_nebius_ai_worker') = 'true',
    false
);
create macro short_name(node) as split_part(node, '.', 1);
-- Two names that both have a domain must agree in it.
create macro may_be_one_host(name, other) as name = other or name = short_name(other) or short_name(name) = other;
-- These remarks on an answer mean that a node without a job in it may have had one.
create macro may_lack_jobs(remarks) as list_has_any(remarks, ['export', 'warnings', 'local_day', 'private']);
-- This is the room, in cards, that GPUs take on a row of node_size. sized_device decides what they are charged.
-- A part of a card whose size is not known takes next to none.
create macro card_room(name, size) as
coalesce(
    stated_cards(size.gpu_resources, name),
    case
        when starts_with(name, 'gres_gpu')
            then card_fraction(
                concat_ws(' ', name, size.mig_profile), coalesce(size.mig_slices, card_slices(size.gpu_model))
            )
        when is_gres_accelerator(name) then 1
        when name = 'gres_shard' and size.replicas > 1 then 1 / size.replicas
        else 0.001
    end
);
create macro cards_taken(device, size) as
list_sum(list_transform(list_zip(device.resources, device.counts), lambda one: one[2] * card_room(one[1], size)));
-- This tells whether a GPU's type is a word of a model's name, as h100 is of H100 SXM5.
create macro is_of_model(name, gpu_model) as
starts_with(name, 'gres_gpu_')
and contains(concat('_', regexp_replace(lower(gpu_model), '[^a-z0-9]', '_', 'g'), '_'), substr(name, 9) || '_');

-- Rules see these fields of a job as its labels.
create macro job_labels(job) as
cast(json_object('account', job.account, 'partition', job.partition, 'qos', job.qos, 'wckey', job.wckey) as varchar);

create macro waiting_key(job) as hash('waiting', job.cluster, array_id(job.job), job_labels(job));

-- A run that was requeued by hand was stopped by someone, like a cancelled one. Fixed widths shorten OUT_OF_MEMORY.
create macro outcome_of(state) as
case
    when state = 'COMPLETED' then 'completed'
    when state in ('FAILED', 'SPECIAL_EXIT') then 'failed'
    when starts_with(state, 'OUT_OF_') then 'out_of_memory'
    when state in ('TIMEOUT', 'DEADLINE') then 'timed_out'
    when state in ('CANCELLED', 'REQUEUED', 'REVOKED') then 'cancelled'
    when state = 'PREEMPTED' then 'preempted'
    when state in ('NODE_FAIL', 'BOOT_FAIL') then 'node_failed'
    else 'unknown'
end;

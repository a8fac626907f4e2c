-- One row is a waiting pod that asks for a GPU by an annotation or by a DRA claim. Only a fraction says how many cards
-- that is.
with asked as (
    select
        cluster,
        exported_label(labels, 'namespace') as namespace,
        exported_label(labels, 'pod') as pod,
        up_to(label_value(labels, 'annotation_gpu_fraction'), 1) as fraction,
        coalesce(try_cast(label_value(labels, 'annotation_gpu_fraction_num_devices') as integer), 1) as devices
    from series
    where kind in ('annotations', 'dra_claim')
)

select
    cluster,
    namespace,
    pod,
    max(if(devices between 1 and most_devices(), fraction * devices, null)) as cards
from asked
semi join waiting_pod using (cluster, namespace, pod)
group by all

create macro queue_name(labels) as coalesce(label_value(labels, 'cluster_queue'), label_value(labels, 'queue_name'));

create macro queue_scheduler(metric) as split_part(metric, '_', 1);

-- A queue writes a resource as Kubernetes does. KAI's series are of GPUs, and name none.
create macro queue_resource(labels) as
regexp_replace(lower(coalesce(label_value(labels, 'resource'), 'nvidia.com/gpu')), '[^a-z0-9]', '_', 'g');

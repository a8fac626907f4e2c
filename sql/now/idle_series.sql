-- One row is a series that shows how busy an idle card is under its present holder.
select distinct
    idle_card.*,
    series.metric,
    series.labels,
    series.kind,
    series.scale
from idle_card
inner join gpu_container using (cluster, namespace, pod)
inner join container_series using (container_id)
inner join gpu_series using (series_id)
inner join series using (series_id)
where series.kind in ('engine', 'utilisation') and idle_card.device = concat_ws('/', gpu_series.card, gpu_series.mig_id)

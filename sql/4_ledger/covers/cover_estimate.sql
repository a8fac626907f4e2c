-- What has been charged as an estimate on the days that a bill covers and has.
-- One row per cover, day and caller or node's resource. Skipped without day_cover.
select
    day_cover.bill,
    day_cover.cover,
    day_cover.target,
    day_cover.day,
    external_charge.vendor as origin,
    external_charge.model,
    external_charge.team,
    external_charge.cluster,
    external_charge.namespace,
    external_charge.cost
from day_cover
inner join external_charge on day_cover.day = external_charge.day and day_cover.target = external_charge.model
where day_cover.is_compared and day_cover.part = 'external'
union all by name
select
    day_cover.bill,
    day_cover.cover,
    day_cover.target,
    day_cover.day,
    node_price.cost
from day_cover
inner join node_price on day_cover.day = node_price.day and day_cover.target = node_price.node_class
where day_cover.is_compared and day_cover.part = 'rented' and node_price.is_rented

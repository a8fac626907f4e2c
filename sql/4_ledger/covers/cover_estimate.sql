-- What has been charged as an estimate on the days that a bill covers and has.
-- One row per cover, day and caller or node's resource. Skipped without day_cover.
select
    cover_day.bill,
    cover_day.cover,
    cover_day.target,
    cover_day.day,
    cover_day.is_awaited,
    external_charge.vendor as origin,
    external_charge.model,
    external_charge.team,
    external_charge.cluster,
    external_charge.namespace,
    external_charge.cost
from cover_day
inner join external_charge on cover_day.day = external_charge.day and cover_day.target = external_charge.model
where cover_day.part = 'external'
union all by name
select
    cover_day.bill,
    cover_day.cover,
    cover_day.target,
    cover_day.day,
    cover_day.is_awaited,
    node_price.cost
from cover_day
inner join node_price on cover_day.day = node_price.day and cover_day.target = node_price.node_class
where cover_day.part = 'rented' and node_price.is_rented

-- The one row has the cost of pods, requests and bills for which filled_tagged_cost found no values.
select coalesce(sum(filled_tagged_cost.cost), 0) as cost
from filled_tagged_cost
inner join charge_kind using (kind)
where not filled_tagged_cost.is_found and is_own_use(charge_kind.tags_follow)

-- What the vendor's bills add to the estimate of the explained model. One row, or none if they add nothing.
select sum(cost) as cost
from ledger
inner join explained_subject on explained_subject.scope = 'model' and ledger.model = explained_subject.subject
inner join charge_kind using (kind)
cross join report_period
where charge_kind.tags_follow = 'calls' and day between first_day and last_day
having sum(cost) <> 0

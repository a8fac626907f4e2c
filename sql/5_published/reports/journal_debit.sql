-- What each team is debited for the report's days. One row per team and account.
select
    ledger.team,
    charge_kind.account,
    sum(ledger.cost) as cost
from ledger
inner join charge_kind using (kind)
cross join report_period
where ledger.day between report_period.first_day and report_period.last_day
group by all

-- The explained team's own rows of bill_summary, and the covered rows of each bill whose difference it shares.
with shared as (
    select ledger.bill
    from ledger
    inner join explained_subject on ledger.team = explained_subject.subject
    cross join report_period
    where day between first_day and last_day and rule in ('as_estimated', 'unowned')
)

select
    bill_summary.* exclude (is_api),
    whole_cents(cost, null, unit, true, (-abs(effective_cost), bill, service, sub_account, category, team)) as amount
from bill_summary
cross join explained_subject
cross join money_unit
where scope = 'team' and (team = subject or (treatment = 'covered' and bill in (select shared.bill from shared)))

-- The journal of the report's month. Each team's lines add up to its statement's total, and a team that is owed money
-- is credited. A line without a team credits a part, for this month or an earlier one. `account` is a key of
-- journal.accounts, and where `cost_centre` is null, the settings name it.
with sides as (
    select
        team,
        journal_debit.cost_centre,
        account,
        whole_cents(journal_debit.cost, team_total.amount, unit, team, (journal_debit.cost_centre, account)) as amount
    from journal_debit
    inner join team_total using (team)
    cross join money_unit
    union all by name
    select
        part as account,
        nullif(for_month, month) as for_month,
        -sum(posting.amount) as amount
    from posting
    inner join report_period on month = first_day
    group by all
)

select
    row_number() over (order by team, cost_centre, part_place(account), account, for_month) as line,
    account,
    cost_centre,
    team,
    for_month,
    greatest(amount, 0) as debit,
    greatest(-amount, 0) as credit
from sides
where amount <> 0

-- The main figures of each statement, in the cents of its bill. One row per subject.
-- A subject controls its total, but for what was spread onto it, adjustments and corrections, and the unused capacity
-- of models whose pods others run. It may control less if much of that capacity is unknown.
with bills as (
    select
        scope,
        subject,
        sum(if(bill_line.section = 'spread', amount, 0)) as spread,
        sum(if(bill_line.section = 'adjustments', amount, 0)) as adjusted,
        sum(bill_line.summed) as summed,
        bool_or(is_correction) as has_corrections,
        bool_or(job is not null) as has_runs,
        -- A line that is all an estimate has the same cents here as on the bill.
        sum(if(bill_line.section = 'tokens' and bill_line.estimated_cost = cost, amount, bill_line.estimated_cost))
            as estimated_cost,
        bool_or(charge_kind.tags_follow = 'calls') as is_trued_up,
        sum(cost) filter (where unit = '1000000 Tokens') as token_charge,
        sum(quantity) filter (where unit = '1000000 Tokens') as million_tokens
    from bill_line
    inner join charge_kind using (kind)
    group by all
),

served_by_others as (
    select
        scope,
        subject,
        sum(others_unused_cost) as unused_cost,
        count(subject_token_use.unused_cost) < count(*)
        or not is_mostly_measured(sum(unmeasured_cost), sum(cost)) as is_doubtful
    from subject_token_use
    where own_share < 1
    group by scope, subject
),

cash as (
    select
        scope,
        subject,
        sum(cents(cost, unit)) as amount
    from cash_idle
    cross join money_unit
    group by all
),

tokens as (
    select
        team,
        sum(token_summary.unpriced_tokens) as unpriced_tokens
    from token_summary
    group by team
),

teams as (
    select
        'team' as scope,
        team_total.team as subject,
        team_total.cost_centre,
        tokens.unpriced_tokens,
        team_unit_cost.cost_per_1m_tokens
    from team_total
    left join tokens using (team)
    cross join report_period
    left join team_unit_cost on team_total.team = team_unit_cost.team and report_period.first_day = team_unit_cost.month
)

select
    scope,
    subject,
    teams.cost_centre,
    subject_total.corrections,
    coalesce(bills.spread, 0) as spread,
    coalesce(bills.adjusted, 0) as adjusted,
    subject_total.total - coalesce(bills.adjusted, 0) as unadjusted,
    cents(coalesce(served_by_others.unused_cost, 0), unit) as unused_by_others,
    unadjusted - coalesce(bills.spread, 0) - unused_by_others as controlled,
    coalesce(served_by_others.is_doubtful, false) as may_control_less,
    coalesce(cash.amount, 0) as cash_idle,
    if(scope = 'team', teams.cost_per_1m_tokens, as_rate(bills.token_charge / nullif(bills.million_tokens, 0)))
        as cost_per_1m_tokens,
    coalesce(teams.unpriced_tokens, 0) as unpriced_tokens,
    coalesce(bills.estimated_cost, 0) as estimated_cost,
    coalesce(bills.is_trued_up, false) as is_trued_up,
    coalesce(bills.summed, 0) as summed,
    coalesce(bills.has_corrections, false) as has_corrections,
    coalesce(bills.has_runs, false) as has_runs
from subject_total
left join bills using (scope, subject)
left join served_by_others using (scope, subject)
left join cash using (scope, subject)
left join teams using (scope, subject)
cross join money_unit

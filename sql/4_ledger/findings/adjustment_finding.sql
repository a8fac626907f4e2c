-- One row is a finding, by day, code and subject, that an adjustment is borne by others than its row says, or may be
-- charged twice.
select
    adjustment.day,
    'adjustment_team_aliased' as code,
    adjustment.written_team as subject,
    format(
        'The name is an alias, so the team {} and the cost centre {} bear the adjustment.',
        adjustment.team, coalesce(bearer.cost_centre, adjustment.team)
    ) as message,
    sum(adjustment.cost) as amount
from adjustment
left join team_centre as written on adjustment.day = written.day and adjustment.written_team = written.team
left join team_centre as bearer on adjustment.day = bearer.day and adjustment.team = bearer.team
where adjustment.written_team <> adjustment.named_team and coalesce(written.cost_centre <> bearer.cost_centre, true)
group by all
union all
select
    day,
    'cost_not_spread' as code,
    pool as subject,
    'The month has no cost of that part and site or vendor to follow, so __unowned__ bears it.' as message,
    sum(cost) as amount
from true_up_charge
where team is null
group by all
union all
select
    last_day(run_month.month) as day,
    'true_up_counted_twice' as code,
    concat_ws('/', part, origin) as subject,
    format(
        'The cost has changed by {:.2f}, which an earlier adjustment may already have made up for. {} {}',
        drift, if(actual is null, 'No actual amount is given.', 'Together they go past the actual amount.'),
        'What they have in common is held on __unobserved__.'
    ) as message,
    doubled as amount
from part_balance
cross join run_month
where abs(doubled) > rounding

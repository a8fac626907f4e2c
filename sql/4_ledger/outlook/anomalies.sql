-- One row is a day on which a team or a model cost far more than on recent weekdays, or weekend days if it is one.
-- The yardstick is the median and the median absolute deviation of the 28 days before, which one spike cannot move.
with rates as (
    select
        model,
        resource,
        sum(cost) / sum(quantity) as rate
    from charge
    where hosting = 'self_hosted'
    group by all
),

-- Last month's tokens are valued at this month's rate, so that a new rate is not taken for new use.
entries as (
    select
        recent_entry.*,
        coalesce(as_money(recent_entry.quantity * rates.rate), recent_entry.cost) as value
    from recent_entry
    left join rates
        on
            recent_entry.hosting = 'self_hosted'
            and recent_entry.model = rates.model
            and recent_entry.resource = rates.resource
    where is_own_use(recent_entry.tags_follow) and not is_pseudo_team(recent_entry.team)
),

items as (
    select
        day,
        'team' as scope,
        team as name,
        coalesce(namespace || '/' || workload, 'tokens of ' || model, description) as item,
        sum(value) as cost
    from entries
    group by all
    union all
    select
        day,
        'model' as scope,
        model as name,
        coalesce(namespace || '/' || workload, 'calls by ' || team) as item,
        sum(value) as cost
    from entries
    where model is not null and hosting is distinct from 'self_hosted'
    group by all
),

totals as (
    select
        scope,
        name,
        day,
        sum(cost) as cost
    from items
    group by all
),

names as (
    select
        scope,
        name,
        min(day) as first_day
    from totals
    group by all
),

-- A day that lacks requests can be a spike, but is no yardstick. A self-hosted model's cost is that of its pods.
gaps as (
    select
        'team' as scope,
        team as name,
        day
    from caller_gap
    union
    select
        'model' as scope,
        model as name,
        day
    from caller_gap
    anti join rates using (model)
),

series as (
    select
        names.scope,
        names.name,
        recent_day.day,
        recent_day.is_weekend,
        cast(coalesce(totals.cost, 0) as double) as cost,
        if(gaps.day is null, cast(coalesce(totals.cost, 0) as double), null) as whole_cost
    from names
    inner join recent_day on names.first_day <= recent_day.day
    left join totals on names.scope = totals.scope and names.name = totals.name and recent_day.day = totals.day
    left join gaps on names.scope = gaps.scope and names.name = gaps.name and recent_day.day = gaps.day
),

judged as (
    select
        *,
        count(whole_cost) over before as days,
        median(whole_cost) over before as expected,
        -- Steady cost has no deviation at all, so a tenth of the level is the least that counts as one.
        greatest(1.4826 * mad(whole_cost) over before, 0.1 * expected, 1) as deviation
    from series
    window before as (
        partition by scope, name, is_weekend order by day
        range between interval 28 day preceding and interval 1 day preceding
    )
),

flagged as (
    select * from judged
    where
        day >= (select run_month.month from run_month) and days >= 4 and cost - expected >= greatest(5 * deviation, 10)
),

rises as (
    select
        flagged.scope,
        flagged.name,
        flagged.day,
        items.item,
        cast(sum(items.cost) filter (where items.day = flagged.day) as double)
        - coalesce(sum(items.cost) filter (where items.day < flagged.day), 0) / flagged.days as rise
    from flagged
    inner join items on flagged.scope = items.scope and flagged.name = items.name
    anti join gaps
        on items.scope = gaps.scope and items.name = gaps.name and items.day = gaps.day and flagged.day > gaps.day
    where items.day between flagged.day - 28 and flagged.day and (isodow(items.day) > 5) = flagged.is_weekend
    group by flagged.scope, flagged.name, flagged.day, flagged.days, flagged.cost, flagged.expected, items.item
    qualify rise >= max(rise) over (partition by flagged.scope, flagged.name, flagged.day) / 10
),

causes as (
    select
        scope,
        name,
        day,
        array_to_string(list(printf('%s (+%.2f)', item, rise) order by rise desc, item asc)[:3], ', ') as causes
    from rises
    group by all
)

select
    day,
    scope,
    name,
    as_money(flagged.cost) as cost,
    as_money(flagged.expected) as expected_cost,
    as_money(flagged.cost) - as_money(flagged.expected) as excess_cost,
    (flagged.cost - flagged.expected) / flagged.deviation as score,
    causes.causes
from flagged
left join causes using (scope, name, day)

-- One row sets a part's true-ups against its actual and modelled cost, by site or vendor as in the tie-out. A true-up
-- makes up for what the model missed, so it is reversed once a mended price or a late log has that cost too.
-- Skipped without tie_out_entry.
with entries as (
    select
        *,
        priced(amount, exchange_rate) as cost
    from tie_out_entry
),

amounts as (
    select
        part,
        origin,
        if(kind = 'adjustment', 0, cost) as modelled,
        if(kind = 'adjustment', cost, 0) as adjusted
    from own_cost
    where for_month is null
    union all by name
    select
        part,
        origin,
        cost as true_up,
        is_called_true_up(description) as is_named
    from true_up_entry
    union all by name
    select
        part,
        origin,
        if(kind = 'actual', cost, null) as actual,
        if(kind = 'closed', cost, null) as at_close,
        if(kind = 'later', cost, null) as adjusted,
        if(kind = 'later' and is_called_true_up(description), cost, null) as later_true_up
    from entries
),

-- An actual amount that names no site or vendor stands for the rest of its part.
scoped as (
    select
        *,
        count(actual) filter (where origin is null) over (partition by part) > 0 as has_rest,
        count(actual) over alike > 0 or (not has_rest and bool_or(adjusted <> 0) over alike) as is_apart
    from amounts
    window alike as (partition by part, origin)
),

sums as (
    select
        part,
        if(is_apart, origin, null) as scope,
        list(distinct coalesce(origin, '')) as origins,
        sum(actual) as actual,
        coalesce(sum(modelled), 0) as modelled,
        coalesce(sum(adjusted), 0) as adjusted,
        coalesce(sum(at_close), 0) as at_close,
        coalesce(sum(true_up), 0) as true_up,
        coalesce(sum(later_true_up), 0) as later_true_up,
        bool_or(is_named) as is_named
    from scoped
    semi join entries using (part)
    group by all
),

state as (
    select
        -- Drafts are in whole cents, and a spare cent can move between parts.
        1.5 * max(entries.minor_unit) as rounding,
        bool_or(entries.kind = 'closed') as was_closed,
        was_closed
        or bool_or(run_month.status = 'closed' or run_month.days_expected <= (select count(*) from day_policy))
            as is_whole
    from entries
    cross join run_month
),

reversed as (
    select
        *,
        modelled + adjusted - actual as excess,
        if(was_closed, modelled - at_close, 0) as drift,
        case
            when is_whole and abs(excess) > rounding and sign(excess) = sign(true_up)
                -- An adjustment that is not described as a true-up is never reversed by more than its own amount.
                then -if(is_named, excess, shared_amount(excess, true_up))
            else 0
        end as reversal
    from sums
    cross join state
)

select
    part,
    scope as origin,
    origins,
    actual,
    true_up,
    reversal,
    drift,
    rounding,
    if(actual is null, true_up + later_true_up, adjusted + reversal) as doubtful,
    -- This is what the model has gained since the close or the adjustment, which may already have charged it.
    shared_amount(drift, if(actual is null, doubtful, shared_amount(excess + reversal, doubtful))) as doubled
from reversed

-- One row says what a correction is for, by original day, team, namespace and item.
-- A correction gets rows only if they add up to it. They do not if an earlier one for that day was booked without any,
-- as it is then unknown which part of the difference is new.
with explained as (
    select
        corrections.month,
        original_day,
        team,
        cluster,
        namespace
    from corrections
    inner join corrected_use using (original_day, team, cluster, namespace)
    group by all
    having abs(sum(corrected_use.amount) - any_value(corrections.amount)) < 0.000001
),

counts as (
    select
        day as original_day,
        team,
        model,
        requests - unpriced_requests as requests
    from revised_token_cost
    union all
    select
        day as original_day,
        team,
        model,
        unpriced_requests - requests as requests
    from closed_token_cost
    union all
    select
        original_day,
        team,
        model,
        -requests as requests
    from closed_correction_details
    inner join charge_kind using (kind)
    where hosting is not null and quantity <> 0
),

undescribed as (
    select
        original_day,
        team
    from closed_corrections
    anti join closed_correction_details using (month, original_day, team, cluster, namespace)
),

-- Requests are counted by team. So they are known only where every earlier correction has said how many it was for.
new_requests as (
    select
        original_day,
        team,
        model,
        sum(counts.requests) as requests
    from counts
    anti join undescribed using (original_day, team)
    group by all
    having count(counts.requests) = count(*)
),

-- A team's requests cannot be divided over namespaces, so they are left out if the tokens of two have changed.
uses as (
    select
        corrected_use.*,
        charge_kind.hosting is not null and corrected_use.quantity <> 0 as has_calls,
        has_calls and count_if(has_calls) over (partition by original_day, team, model) = 1 as has_all_calls
    from corrected_use
    inner join charge_kind using (kind)
)

select
    explained.month,
    uses.* exclude (has_calls, has_all_calls),
    if(uses.has_all_calls, new_requests.requests, null) as requests
from uses
inner join explained using (original_day, team, cluster, namespace)
left join new_requests using (original_day, team, model)

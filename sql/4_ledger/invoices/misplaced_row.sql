-- One row pairs a row of placed_bill with a model or class, if the row may be under the wrong cover, or belong under
-- none or under another bill's.
with used as (
    select
        placed_bill.*,
        item_link.part,
        item_link.target,
        item_link.is_routed,
        bill_item.cloud
    from placed_bill
    inner join item_link using (item_id)
    inner join bill_item using (item_id)
    where
        item_link.may_pay and placed_bill.amount <> 0 and placed_bill.is_use and placed_bill.original is null
        and not (placed_bill.is_separate or placed_bill.is_unused)
),

covered as (
    select
        bill,
        cover,
        part,
        target,
        not bool_or(month_cover.has_rows or month_cover.is_unowned) as takes_all
    from month_cover
    group by all
),

awaited as (
    select
        bill,
        cover,
        part,
        target,
        day,
        sum(cost) as cost
    from standing_estimate
    where is_awaited
    group by all
),

-- A cover has taken the rows of another if it has too much on the days on which the other has none.
greedy as (
    select
        other.bill,
        other.cover,
        awaited.part,
        awaited.target
    from awaited
    inner join cover_fit on awaited.bill = cover_fit.bill and awaited.cover = cover_fit.cover
    inner join cover_day as other
        on awaited.bill = other.bill and awaited.day = other.day and awaited.cover <> other.cover and other.is_compared
    group by other.bill, other.cover, awaited.part, awaited.target, cover_fit.billed
    having
        sum(other.billed_cost - other.estimated_cost) * 2 > sum(awaited.cost)
        and (cover_fit.billed is null or not agrees(sum(other.billed_cost), sum(other.estimated_cost)))
),

by_team as (
    select
        bill,
        cover,
        sum(amount) as cost,
        if(team = '__unowned__', 0, cost) as owned,
        sum(owned) over (partition by bill, cover) - owned as others_own
    from placed_bill
    where cover is not null and is_compared and is_use
    group by bill, cover, team
),

-- A cover without `rows` has taken other teams' own use if one team's rows fit its estimates far better than all do.
mixed as (
    select covered.* exclude (takes_all)
    from by_team
    inner join cover_fit using (bill, cover)
    inner join covered using (bill, cover)
    where
        covered.takes_all and cover_fit.is_over and cover_fit.estimated > 0
        and abs(by_team.cost - cover_fit.estimated) * 2 < cover_fit.billed - cover_fit.estimated
        and by_team.others_own * 20 > cover_fit.estimated
),

-- The gateway has called the model at a seller other than the cover's, whose bill then lacks those calls.
rerouted as (
    select
        used.row_id,
        covered.* exclude (takes_all),
        cover_fit.is_short
    from used
    inner join covered on used.part = covered.part and used.target = covered.target and used.bill <> covered.bill
    inner join cover_fit on covered.bill = cover_fit.bill and covered.cover = cover_fit.cover
    anti join bill_item on covered.bill = bill_item.bill and used.cloud is not distinct from bill_item.cloud
    where
        used.is_routed and used.cover is null
        and (
            cover_fit.is_short
            or (used.part, used.target, used.day) in (
                select (standing.part, standing.target, standing.day) from standing_estimate as standing
                where standing.cover is not null
            )
        )
),

doubted as (
    select * from greedy
    union by name
    select * from mixed
    union by name
    select * exclude (row_id, is_short) from rerouted
    where is_short
)

select
    row_id,
    part,
    target
from used
semi join doubted using (bill, cover, part, target)
union
select
    row_id,
    part,
    target
from rerouted

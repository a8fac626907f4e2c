-- One row is a place where two totals that must agree do not. If there is none, no money was lost or invented.
with origins as (
    select
        day,
        cost
    from price_book_cost
    union all
    select
        day,
        external_cost as cost
    from token_use
    union all
    select
        day,
        cost
    from adjustment
    union all
    select
        day,
        cost
    from true_up_reversal
    union all
    select
        day,
        amount as cost
    from treated_bill
    where treatment = 'charged'
    union all
    select
        day,
        cost
    from cover_charge
    union all
    select
        run_month.month as day,
        corrected_part.cost
    from corrected_part
    cross join run_month
),

owed as (
    select
        day,
        sum(cost) as cost
    from origins
    group by day
),

totals as (
    select
        day,
        'the ledger' as subject,
        cost
    from ledger
    union all
    select
        day,
        'team_cost' as subject,
        total_cost as cost
    from team_cost
    union all
    select
        day,
        'the columns of namespace_cost' as subject,
        unnest([*columns(* exclude (day, cluster, namespace, team, total_cost))]) as cost
    from namespace_cost
    union all
    select
        cast(if("ChargeClass" is null, "ChargePeriodStart", "BillingPeriodStart") as date) as day,
        'focus' as subject,
        "EffectiveCost" as cost
    from focus
),

subjects as (
    select unnest(['the ledger', 'team_cost', 'the columns of namespace_cost', 'focus']) as subject
),

found as (
    select
        day,
        subject,
        sum(cost) as cost
    from totals
    group by all
),

-- Unit prices keep 12 places, which moves a day by far less than a hundredth of a cent.
days as (
    select
        owed.day,
        subjects.subject,
        owed.cost as expected,
        coalesce(found.cost, 0) as actual
    from owed
    cross join subjects
    left join found on owed.day = found.day and subjects.subject = found.subject
    where abs(expected - actual) > 0.0001
),

shares as (
    select
        day,
        cluster,
        node,
        resource,
        sum(cost) as cost,
        min(quantity) as least_quantity
    from ledger
    where node is not null
    group by all
),

nodes as (
    select
        day,
        'the shares of ' || concat_ws('/', cluster, node, resource) as subject,
        node_price.cost as expected,
        shares.cost as actual
    from node_price
    full join shares using (day, cluster, node, resource)
    where node_price.cost is distinct from shares.cost or shares.least_quantity < 0
),

moves as (
    select
        day,
        concat_ws(' ', 'charges and credits of', nets_with, pool) as subject,
        0 as expected,
        sum(cost) as actual
    from charge
    where nets_with is not null
    group by all
    having actual <> 0
),

tagged as (
    select
        day,
        team,
        sum(cost) as cost
    from tagged_cost
    group by all
),

teams as (
    select
        day,
        'the tags of ' || team as subject,
        team_cost.total_cost as expected,
        tagged.cost as actual
    from team_cost
    full join tagged using (day, team)
    where team_cost.total_cost is distinct from tagged.cost
),

states as (
    select
        day,
        'the states of the GPUs of ' || cluster as subject,
        sum(if(is_price, cost, 0)) as expected,
        sum(if(is_price, 0, cost)) as actual
    from (
        select
            day,
            cluster,
            true as is_price,
            cost
        from node_price
        where resource = 'gpu'
        union all
        select
            day,
            cluster,
            false as is_price,
            cost
        from gpu_time
    ) as both_tables
    group by all
    having expected <> actual
),

bills as (
    select
        month as day,
        'the bill ' || bill as subject,
        billed_cost - unbooked_cost - prepaid_cost - excluded_tax - held_cost - waiting_cost as expected,
        estimated_cost + bill_cost as actual
    from bill_totals
    where expected <> actual
),

recovered as (
    select
        month as day,
        'recovered_cost' as subject,
        (select coalesce(sum(owed.cost), 0) from owed) as expected,
        (select coalesce(sum(recovered_cost.cost), 0) from recovered_cost) as actual
    from run_month
    where abs(expected - actual) > 0.001
)

select * from days
union all
select * from nodes
union all
select * from moves
union all
select * from teams
union all
select * from states
union all
select * from bills
union all
select * from recovered

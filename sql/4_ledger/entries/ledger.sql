-- One row is a charge or a credit of the month. Moving a cost adds a pair of rows, so the original stays visible.
with entries as (
    select
        day,
        'Allocated' as kind,
        team,
        cluster,
        namespace,
        node,
        workload,
        resource,
        model,
        pool,
        unit,
        unit_price,
        min(rule) as rule,
        sum(hours) as quantity,
        sum(cost) as cost,
        bool_or(is_estimated) as is_estimated
    from holding
    group by all
    union all by name
    select
        day,
        kind,
        team,
        cluster,
        node,
        resource,
        unit,
        unit_price,
        hours as quantity,
        cost
    from spare_capacity
    union all by name
    select
        * exclude (named_team, rule, priced_quantity, quantity, cost),
        'Metered' as kind,
        min(rule) as rule,
        sum(service_use.quantity) as quantity,
        sum(service_use.cost) as cost
    from service_use
    group by all
    union all by name
    select
        day,
        'Recovery' as kind,
        '__recovery__' as team,
        cluster,
        node,
        resource,
        sum(actual_cost - holding.cost) as cost
    from holding
    where has_rate
    group by all
    having sum(actual_cost - holding.cost) <> 0
    union all by name
    select
        day,
        'WaivedCredit' as kind,
        team,
        cluster,
        namespace,
        workload,
        resource,
        outcome as description,
        -sum(cost) as cost
    from waived_holding
    group by all
    union all by name
    select
        day,
        'Waived' as kind,
        '__waived__' as team,
        cluster,
        outcome as description,
        sum(cost) as cost
    from waived_holding
    group by all
    union all by name
    select
        * exclude (node_class, has_rate, actual_cost),
        'Reservation' as kind,
        node_class as reserved_class
    from reservation_charge
    union all by name
    select
        day,
        sides.kind,
        sides.team,
        cluster,
        resource,
        node_class as reserved_class,
        sum(if(sides.team = '__idle__', -actual_cost, actual_cost - reservation_charge.cost)) as cost
    from reservation_charge
    cross join (values ('ReservationCredit', '__idle__'), ('ReservationRecovery', '__recovery__')) as sides (kind, team)
    where has_rate or sides.team = '__idle__'
    group by all
    union all by name
    select
        day,
        'SelfHostedTokens' as kind,
        team,
        cluster,
        namespace,
        resource,
        model,
        unit,
        unit_price,
        rule,
        quantity,
        cost,
        is_estimated
    from token_charge
    union all by name
    select
        *,
        'ExternalTokens' as kind,
        true as is_estimated
    from external_charge
    union all by name
    select
        *,
        'ServingOffset' as kind
    from serving_offset
    where cost <> 0
    union all by name
    select
        day,
        'UnloggedServing' as kind,
        '__unobserved__' as team,
        cluster,
        model,
        sum(held_cost) as cost
    from serving_part
    where held_cost <> 0
    group by all
    union all by name
    select
        day,
        'UnloggedCredit' as kind,
        team,
        cluster,
        namespace,
        model,
        -sum(held_cost) as cost
    from serving_part
    where held_cost <> 0
    group by all
    union all by name
    select
        day,
        kind,
        team,
        cluster,
        resource,
        pool,
        rule,
        cost
    from spread_charge
    where cost <> 0 and kind <> 'Manual'
    union all by name
    select
        day,
        'IdleCredit' as kind,
        '__idle__' as team,
        cluster,
        resource,
        -sum(cost) as cost
    from spread_charge
    where pool is null
    group by all
    union all by name
    select
        day,
        'SharedCredit' as kind,
        team,
        cluster,
        namespace,
        pool,
        -sum(cost) as cost
    from holding
    semi join spread_charge
        on holding.day = spread_charge.day and holding.pool = spread_charge.pool and spread_charge.kind = 'SharedCharge'
    group by all
    union all by name
    select
        day,
        'Manual' as kind,
        team,
        cluster,
        namespace,
        pool,
        description,
        min(rule) as rule,
        sum(cost) as cost
    from (
        select * from adjustment_charge
        union all by name
        select * from true_up_reversal
        union all by name
        select * from held_adjustment
    ) as adjusted
    group by all
    having sum(adjusted.cost) <> 0
    union all by name
    select
        day,
        kind,
        team,
        bill,
        description,
        min(rule) as rule,
        sum(cost) as cost
    from charged_bill
    group by all
    union all by name
    select * exclude (cover, part, origin, provider, issuer) from cover_charge
    union all by name
    select
        month as day,
        'Correction' as kind,
        team,
        cluster,
        namespace,
        original_day,
        cause as description,
        amount as cost
    from corrections
)

select
    day,
    kind,
    team,
    coalesce(cluster, '__none__') as cluster,
    coalesce(namespace, '__none__') as namespace,
    node,
    workload,
    resource,
    model,
    pool,
    description,
    original_day,
    reserved_class,
    bill,
    rule,
    as_quantity(quantity) as quantity,
    unit,
    unit_price,
    cost,
    coalesce(is_estimated, false) as is_estimated
from entries

-- One row gives the unallocated cards that a team pays for because it reserved them, by day and node.
-- In each hour a shortfall is charged only as far as cards were free, and is spread evenly over the free cards.
-- Skipped without shortfall.
with free as (
    select
        held_price.*,
        resource_hour.hour_ms,
        exact(resource_hour.capacity_hours - resource_hour.held_hours - resource_hour.unobserved_hours) as hours,
        sum(hours) over (partition by held_price.node_class, resource_hour.hour_ms, cluster) as cluster_hours,
        sum(hours) over (partition by held_price.node_class, resource_hour.hour_ms) as class_hours
    from resource_hour
    inner join held_price using (cluster, node, resource)
    where resource = 'gpu' and hours > 0 and held_price.node_class in (select shortfall.node_class from shortfall)
),

wanted as (
    select
        node_class,
        hour_ms,
        cluster,
        sum(short_hours) as short_hours
    from shortfall
    group by all
),

-- Shortfalls are scaled down together, but those for one cluster stop at what is free there and leave the rest to the
-- others. So take the clusters from the tightest on, and try each as the first that is not full: the best scale holds.
tried as (
    select
        wanted.*,
        max(free.cluster_hours) filter (where wanted.cluster is not null) as most_hours,
        max(free.class_hours) as free_hours,
        (free_hours - coalesce(sum(most_hours) over (tightest rows unbounded preceding exclude current row), 0))
        / sum(wanted.short_hours) over (tightest rows between current row and unbounded following) as scale
    from wanted
    inner join free
        on
            wanted.node_class = free.node_class
            and wanted.hour_ms = free.hour_ms
            and coalesce(wanted.cluster = free.cluster, true)
    group by wanted.node_class, wanted.hour_ms, wanted.cluster, wanted.short_hours
    window tightest as (
        partition by wanted.node_class, wanted.hour_ms
        order by most_hours / wanted.short_hours nulls last, wanted.cluster
    )
),

granted as (
    select
        *,
        exact(least(short_hours * least(max(scale) over (partition by node_class, hour_ms), 1), most_hours)) as hours
    from tried
),

-- These are the shares of each free card that go to the reservations for its cluster, and to those for any cluster.
shares as (
    select
        node_class,
        hour_ms,
        cluster,
        short_hours,
        hours / coalesce(
            most_hours, nullif(free_hours + hours - sum(hours) over (partition by node_class, hour_ms), 0)
        ) as share
    from granted
),

taken as (
    select
        free.*,
        shortfall.team,
        free.hours * if(shares.cluster is null, 1 - coalesce(own.share, 0), 1)
        * shares.share * (shortfall.short_hours / shares.short_hours) as taken_hours
    from free
    left join shares as own using (node_class, hour_ms, cluster)
    inner join shares
        on
            free.node_class = shares.node_class
            and free.hour_ms = shares.hour_ms
            and coalesce(free.cluster = shares.cluster, true)
    inner join shortfall
        on
            shares.node_class = shortfall.node_class
            and shares.hour_ms = shortfall.hour_ms
            and shares.cluster is not distinct from shortfall.cluster
)

select
    day,
    cluster,
    node,
    resource,
    node_class,
    team,
    has_rate,
    unit,
    unit_price,
    sum(exact(taken_hours)) as hours,
    as_money(exact_sum(taken_hours) * actual_price) as actual_cost
from taken
where taken_hours > 0
group by day, cluster, node, resource, node_class, team, has_rate, unit, unit_price, actual_price

-- For how long each number of cards was in demand, with every run laid where it would have been without waiting. One
-- row per owned class and number. Runs on rented cards of its GPU model are demand for it too.
with sources as (
    select distinct
        node_class as held_class,
        node_class
    from demand_day
    union
    select
        node_price.node_class as held_class,
        demand_day.node_class
    from node_price
    inner join demand_day using (day, gpu_model)
    where node_price.is_rented
),

-- A run that has changed its team within a day has several rows.
runs as (
    select
        sources.node_class,
        greatest(epoch(min(started_at)), epoch(day)) - coalesce(max(waited_seconds), 0) as since,
        max(gpus) as cards,
        since + round(3600 * sum(gpu_hours) / cards) as until
    from job_cost
    inner join sources on job_cost.node_class = sources.held_class
    cross join report_period
    where gpus > 0 and day between first_day and last_day
    group by sources.node_class, day, cluster, namespace, run
),

spans as (
    select * from runs
    union all by name
    select * from unstarted_demand
),

edges as (
    select
        node_class,
        unnest([since, until]) as moment,
        unnest([cards, -cards]) as step,
        0 as day_step
    from spans
    union all
    select
        node_class,
        unnest([epoch(day), epoch(day + 1)]) as moment,
        0 as step,
        unnest([1, -1]) as day_step
    from demand_day
),

levels as (
    select
        node_class,
        lead(moment) over in_time - moment as seconds,
        sum(sum(step)) over in_time as cards,
        sum(sum(day_step)) over in_time > 0 as counts
    from edges
    group by node_class, moment
    window in_time as (partition by node_class order by moment)
)

select
    node_class,
    -- A run's cards have two places, so parts of one card can add up to a little more than it.
    cast(ceil(round(levels.cards, 1)) as bigint) as gpus,
    sum(seconds) / 3600 as hours
from levels
where counts
group by all

-- One row is capacity that a model's workload could free in the month, by what its engines show. Like all advice, it
-- needs a day's worth of hours. Skipped without shown_capacity.
with hours as (
    select
        model_load.*,
        engine_load.busy_share,
        epoch_ms(model_load.hour) as hour_ms,
        -- A schedule must fit the busiest week.
        max(model_load.replicas_needed) over (partition by model_load.model, model_load.hour_of_week) as scheduled
    from model_load
    inner join engine_load on model_load.model = engine_load.model and epoch_ms(model_load.hour) = engine_load.hour_ms
    where model_load.replicas_needed is not null
    qualify count(*) over (partition by model_load.model) >= 24
),

held as (
    select
        model_hour.* exclude (requests, has_unseen_traffic),
        hours.replicas,
        hours.scheduled,
        hours.kv_cache_use,
        hours.gpu_hours as model_gpu_hours,
        -- Each of these is at least the part of the card's time that it needs.
        least(hours.replicas_worth, hours.busy_share) as card_share
    from model_hour
    inner join hours using (model, hour_ms)
),

peaks as (
    select * from workload_peak
    where resource = 'gpu'
),

small as (
    select
        model,
        team,
        cluster,
        namespace,
        workload,
        max(card_share) as peak_share,
        max(kv_cache_use) as peak_cache,
        min(peaks.card_gib) as card_gib,
        max(gpu_activity.peak_memory_gib) as peak_gib
    from held
    left join peaks using (day, team, cluster, namespace, workload)
    left join gpu_activity using (day, model, team, cluster, namespace, workload)
    group by all
    having
        median(model_gpu_hours) = 1 and max(model_gpu_hours) < 2 and bool_and(peaks.is_whole) is not false
        and count(distinct hour_ms) >= 24 and 1.25 * max(card_share) < 1
),

-- A team's lightest two in a cluster are tried together, then the next two. The advice names the other, so it is never
-- another team's.
paired as (
    select
        *,
        row_number() over (partition by cluster, team order by peak_share, model, workload) - 1 as place
    from small
),

pairs as (
    select
        guest.*,
        host.model as host_model,
        1.25 * (guest.peak_gib + host.peak_gib) <= host.card_gib as fits_memory
    from paired as guest
    inner join paired as host using (cluster, team)
    -- An engine takes most of a card for its cache, needed or not. Then the cache's use must show room.
    where
        guest.place % 2 = 0 and host.place = guest.place + 1 and guest.model <> host.model
        and (fits_memory or guest.peak_cache + host.peak_cache <= 0.5)
)

select
    team,
    cluster,
    namespace,
    workload,
    'model_replicas' as kind,
    sum(as_quantity(gpu_hours * greatest(1 - scheduled / replicas, 0))) as gpu_hours,
    sum(as_money(cost * greatest(1 - scheduled / replicas, 0))) as cost,
    list(distinct day) filter (where scheduled < replicas) as days,
    printf(
        'It ran %s. At the load that one has shown it can take, each hour of the week needs %s. Scale it to that.',
        count_text(cast(ceil(max(replicas) - 1e-9) as integer), 'replica'),
        concat_ws(' to ', min(scheduled), nullif(max(scheduled), min(scheduled)))
    ) as advice
from held
group by team, cluster, namespace, workload
-- Replicas overlap for a moment whenever they are replaced.
having max(replicas - scheduled) > 0.75
union all
select
    pairs.team,
    pairs.cluster,
    pairs.namespace,
    pairs.workload,
    'model_shared_card' as kind,
    sum(guest.gpu_hours) as gpu_hours,
    sum(guest.cost) as cost,
    list(distinct guest.day) as days,
    format(
        'It could share a card with {}: their busiest hour together needs at most {} of one. ',
        pairs.host_model, percent_text(max(guest.card_share + host.card_share))
    ) || if(
        pairs.fits_memory,
        'Their memory fits too.',
        'Check with `finops plan size --model-config` that both weights fit, and give each a smaller cache.'
    ) as advice
from pairs
inner join held as guest using (model, team, cluster, namespace, workload)
inner join held as host on pairs.host_model = host.model and guest.hour_ms = host.hour_ms
group by pairs.team, pairs.cluster, pairs.namespace, pairs.workload, pairs.host_model, pairs.fits_memory
having 1.25 * max(guest.card_share + host.card_share) <= 1

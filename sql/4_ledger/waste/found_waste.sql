-- One row is capacity that a workload could free in the month, by kind of advice, with the days on which that
-- was so.
-- A smaller size must fit the month's busiest hour and its peak memory with a quarter to spare.
with held as (
    select
        team,
        cluster,
        namespace,
        workload,
        resource,
        sum(hours) as hours,
        sum(cost) as cost,
        list(distinct day) as days
    from holding
    group by all
    -- Advice needs evidence: a day's worth of hours, most of them measured.
    having sum(holding.hours) >= 24 and sum(unmeasured_hours) <= sum(holding.hours) / 5
),

peaks as (
    select
        team,
        cluster,
        namespace,
        workload,
        resource,
        max(peak_share) as peak_share,
        if(bool_and(is_whole) and min(least_cards) = max(most_cards), max(most_cards), null) as cards,
        bool_and(has_mig) as has_mig,
        min(card_gib) as card_gib
    from workload_peak
    group by all
),

memory as (
    select
        team,
        cluster,
        namespace,
        workload,
        max(peak_memory_gib) as peak_gib
    from gpu_activity
    group by all
),

sized as (
    select
        *,
        is_batch_job(has_pods, has_jobs, workload) as is_job,
        -- A request cannot be lowered to nothing.
        greatest(1.25 * peaks.peak_share, if(resource = 'gpu', 0, 0.01)) as load,
        1.25 * memory.peak_gib / peaks.card_gib as fill,
        -- MIG profiles of 1, 2, 3 and 4 sevenths of a card have 1, 2, 4 and 4 eighths of its memory.
        list_filter(
            [1, 2, 3, 4], lambda size: peaks.cards * load <= size / 7 and peaks.cards * fill <= [1, 2, 4, 4][size] / 8
        )[1] as slices,
        if(fill is null, null, greatest(ceil(peaks.cards * greatest(load, fill)), 1)) as cards_needed
    from held
    inner join peaks using (team, cluster, namespace, workload, resource)
    left join cluster_scheduler using (cluster)
    left join memory using (team, cluster, namespace, workload)
    -- Whatever runs takes some memory, so a peak of none is a missing reading.
    where peaks.peak_share > 0 or (peaks.peak_share = 0 and resource <> 'ram')
),

resized as (
    select
        *,
        case
            when resource in ('cpu', 'ram') and load < 0.5 then resource || '_request'
            when resource = 'gpu' and cards >= 1 and has_mig and slices is not null then 'mig_slice'
            when resource = 'gpu' and cards_needed < round(cards) then 'fewer_cards'
        end as kind,
        1
        - case kind
            when 'mig_slice' then slices / 7 / cards when 'fewer_cards' then cards_needed / cards else load
        end as freed
    from sized
),

model_hours as (
    select
        model_hour.* exclude (requests, has_unseen_traffic),
        -- llama.cpp counts no requests. Its tokens show as well when there were some.
        if(
            engine_day.model is null,
            model_hour.requests,
            if(engine_day.has_requests, engine_load.requests, engine_load.input_tokens)
        ) as requests,
        if(
            engine_day.model is null,
            model_hour.has_unseen_traffic,
            engine_load.counted_share is distinct from 1
            or (coalesce(engine_load.requests, engine_load.input_tokens) = 0 and engine_load.output_tokens > 0)
        ) as has_unseen_traffic,
        is_batch_job(has_pods, has_jobs, model_hour.workload) as is_job,
        timezone(run_month.office_timezone, to_timestamp(model_hour.hour_ms / 1000)) as local_time,
        isodow(local_time) > 5
        or hour(local_time) not between run_month.office_from and run_month.office_until - 1 as is_off
    from model_hour
    left join cluster_scheduler using (cluster)
    cross join run_month
    left join engine_day using (day, model)
    left join engine_load using (model, hour_ms)
    left join known_day using (day, model)
    -- A missing log is no lack of traffic.
    where known_day.model is not null or engine_day.model is not null
),

found as (
    select
        team,
        cluster,
        namespace,
        workload,
        kind,
        as_quantity(if(resource = 'gpu', hours * freed, 0)) as gpu_hours,
        as_money(cost * freed) as cost,
        days,
        format(
            'Its busiest hour used {} of its {}. ',
            percent_text(peak_share),
            if(resource = 'gpu', if(cards = 1, 'GPU', 'GPUs'), upper(resource) || ' request')
        )
        || case kind
            when 'mig_slice' then printf('%s, it fits a %dg MIG slice.', memory_text(peak_gib), slices)
            when 'fewer_cards'
                then printf('%s, it fits %.0f of its %.0f cards.', memory_text(peak_gib), cards_needed, round(cards))
            else printf('Lower the request to %.0f %% of what it is.', ceil(round(100 * load, 6)))
        end
        || if(is_job and resource = 'gpu', ' Ask for that with --gres in jobs like it.', '') as advice
    from resized
    where kind is not null
    union all
    select
        team,
        cluster,
        namespace,
        workload,
        'idle_gpus' as kind,
        sum(idle_episodes.gpu_hours) as gpu_hours,
        sum(idle_episodes.cost) as cost,
        flatten(list(list_transform(
            range(cast(day as timestamp), ended_at, interval 1 day), lambda one: cast(one as date)
        ))) as days,
        format('Its GPUs sat idle, for up to {} at a time. ', duration_text(max(minutes)))
        || if(
            bool_or(is_batch_job(has_pods, has_jobs, workload)),
            'End such a job when its work is done, and run the steps that need no GPU as jobs without one.',
            'Stop it when it is not in use.'
        ) as advice
    from idle_episodes
    left join cluster_scheduler using (cluster)
    where model is null
    group by team, cluster, namespace, workload
    union all
    select
        team,
        cluster,
        namespace,
        workload,
        'model_without_traffic' as kind,
        sum(model_hours.gpu_hours) as gpu_hours,
        sum(model_hours.cost) as cost,
        list(distinct day) as days,
        format(
            'It held GPUs for {} without one request. {} when nobody calls.',
            count_text(count(distinct hour_ms), 'hour'),
            if(bool_or(is_job), 'End the job', 'Scale it to zero')
        ) as advice
    from model_hours
    where requests = 0 and not has_unseen_traffic
    group by team, cluster, namespace, workload
    union all
    select
        team,
        cluster,
        namespace,
        workload,
        'model_off_hours' as kind,
        sum(model_hours.gpu_hours) filter (where is_off) as gpu_hours,
        sum(model_hours.cost) filter (where is_off) as cost,
        list(distinct day) filter (where is_off) as days,
        if(
            sum(requests) filter (where is_off) = 0,
            'Nights and weekends bring none of its requests, so ',
            format(
                'Nights and weekends bring {} of its requests. If those can wait, ',
                percent_text(sum(requests) filter (where is_off) / sum(requests))
            )
        )
        || if(bool_or(is_job), 'run the job only in office hours.', 'scale it to zero then.') as advice
    from model_hours
    group by team, cluster, namespace, workload
    having sum(requests) filter (where is_off) < sum(requests) / 3 and not bool_or(is_off and has_unseen_traffic)
    union all
    select * from model_advice
)

select * from found
where cost >= 0.005 or gpu_hours > 0

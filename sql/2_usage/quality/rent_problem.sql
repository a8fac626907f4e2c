-- Where the rent rests on more than the cluster's list of nodes, or may be short. One row per code, subject and node.
-- hours are the node-hours concerned. Skipped without rented_rule.
with paid as (
    select
        cluster,
        node,
        exact_sum(share_present - share_seen) as bridged_hours,
        -- A pod can be bound before its node's first scrape, and outlast its last.
        exact_sum(if(share_unlisted > 5 / 60, share_unlisted, 0)) as unlisted_hours
    from rented_hour
    group by cluster, node
),

silent as (
    select
        cluster,
        exact_sum(hours) as hours,
        bool_or(is_outage) as is_outage
    from rented_silence
    where hours > ms_to_hours(slack_ms())
    group by cluster
),

cut_off as (
    select
        cluster,
        node,
        ms_to_hours(sum(overlap_ms(from_ms, to_ms, hour_ms, hour_ms + 3600000))) as hours
    from rented_absence
    cross join day_hour
    where is_outage and not is_bridged
    group by cluster, node
),

-- Other signs that a node was there for longer than it is paid.
witnessed as (
    select
        cluster,
        node,
        hour_ms,
        share_read - coalesce(rented_hour.share_present, 0) as share
    from node_activity
    left join rented_hour using (cluster, node, hour_ms)
    union all
    select
        cluster,
        node,
        hour_ms,
        least(node_silence.share, 1 - coalesce(rented_hour.share_present, 0)) as share
    from node_silence
    left join rented_hour using (cluster, node, hour_ms)
),

unpaid as (
    select
        cluster,
        node,
        max(share) as share
    from witnessed
    semi join rented_node using (cluster, node)
    where share > 10 / 60
    group by cluster, node, hour_ms
),

registered as (
    select * from registered_size
    where is_in_service
),

by_labels as (
    select
        cluster,
        node,
        labels,
        min(rule) as first_rule,
        min(rule) filter (where is_match) as rule,
        arg_min(node_class, rule) filter (where is_match) as node_class
    from rented_match
    anti join registered using (cluster, node)
    group by cluster, node, labels
),

doubted as (
    select
        cluster,
        node,
        case
            when count(labels) = 0 and min(first_rule) <> coalesce(min(rule), -1)
                then 'It has no labels all day, so a `rented` rule by labels could not be tried on it.'
            when count(distinct node_class) filter (where labels is not null) > 1
                then format(
                    'Its labels changed from one rented class to another. It is priced as {} all day.',
                    arg_min(node_class, rule)
                )
        end as message
    from by_labels
    group by cluster, node
),

problems as (
    select
        'rent_unknown' as code,
        cluster,
        cluster as subject,
        cut_off.node,
        printf('No node was reported for %.1f of 24 hours. ', silent.hours) || if(
            silent.is_outage,
            'A rented node is charged for that time only if it was seen on both sides.',
            'Either the cluster had none, or its source was down and rent is missing.'
        ) as message,
        cut_off.hours
    from silent
    left join cut_off using (cluster)
    union all by name
    select
        'rent_unknown' as code,
        cluster,
        node,
        printf(
            'For %.1f hours the cluster did not report it, though its GPUs were read or a pod ran before and after. '
            || 'No rent is charged for them.',
            exact_sum(share)
        ) as message,
        exact_sum(share) as hours
    from unpaid
    group by cluster, node
    union all by name
    select
        'rent_bridged' as code,
        cluster,
        node,
        printf('It is charged for %.1f hours in which no node was reported, as it ran through them.', bridged_hours)
            as message,
        bridged_hours as hours
    from paid
    where bridged_hours > 0
    union all by name
    select
        'rent_from_pods' as code,
        cluster,
        node,
        printf(
            'For %.1f hours only its pods show that it was there. Time in which it had none may be missing.',
            unlisted_hours
        ) as message,
        unlisted_hours as hours
    from paid
    where unlisted_hours > 0
    union all by name
    select
        'rented_class_uncertain' as code,
        cluster,
        node,
        doubted.message,
        rented_time.hours
    from doubted
    left join rented_time using (cluster, node)
    where doubted.message is not null
    union all by name
    select distinct
        'rented_node_registered' as code,
        cluster,
        node,
        'A `rented` rule matches it, and the register has it in service. It is priced by the register.' as message
    from rented_match
    semi join registered using (cluster, node)
    where is_match
)

select * replace (coalesce(subject, cluster || '/' || node) as subject) from problems

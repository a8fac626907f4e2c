-- The selectors of which every key matches a pod. One row per pod identity and selector.
-- A key is tried once on each distinct value, as a day can have far more jobs than accounts.
-- Skipped without selector_key.
with conditions as (
    select
        selector_key.*,
        concat(selector_key.field, ' ', selector_key.label_key) as asked,
        count(*) over (partition by selector_id) as key_count
    from selector_key
    inner join selector using (selector_id)
    where selector.subject = 'pod'
),

questions as (
    select distinct
        asked,
        field,
        label_key
    from conditions
),

answers as (
    select
        pod_identity.pod_key,
        questions.asked,
        case questions.field
            when 'account' then pod_identity.accounts
            when 'cluster' then [pod_identity.cluster]
            when 'namespace' then [pod_identity.namespace]
            when 'workload' then [pod_identity.workload]
            else [asked_label.label]
        end as texts
    from pod_identity
    cross join questions
    left join asked_label using (pod_key, label_key)
),

distinct_answers as (
    select distinct
        asked,
        texts
    from answers
),

met as (
    select
        conditions.selector_id,
        conditions.key_count,
        asked,
        distinct_answers.texts
    from distinct_answers
    inner join conditions using (asked)
    where matches_any(distinct_answers.texts, conditions.globs)
),

matched as (
    select
        answers.pod_key,
        met.selector_id
    from answers
    inner join met using (asked, texts)
    group by answers.pod_key, met.selector_id, met.key_count
    having count(*) = met.key_count
)

select
    matched.pod_key,
    selector_id,
    selector.purpose,
    selector.target,
    selector.place
from matched
inner join selector using (selector_id)

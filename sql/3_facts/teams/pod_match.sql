-- One row pairs a pod identity with a selector of which every key matches it.
-- A match is not sure if it needs an ancestor of a job's account, and those are not known.
-- A key is tried once on each distinct value, as a day can have far more jobs than accounts.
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
            when 'account' then coalesce(account_line.accounts, [pod_identity.account])
            when 'cluster' then [pod_identity.cluster]
            when 'namespace' then [pod_identity.namespace]
            when 'workload' then [pod_identity.workload]
            else [asked_label.label]
        end as texts,
        questions.field = 'account' and pod_identity.account is not null and account_line.accounts is null
            as lacks_ancestors
    from pod_identity
    left join account_line using (cluster, account)
    cross join questions
    left join asked_label using (pod_key, label_key)
),

distinct_answers as (
    select distinct
        asked,
        texts,
        lacks_ancestors
    from answers
),

met as (
    select
        conditions.selector_id,
        conditions.key_count,
        conditions.field,
        distinct_answers.*,
        matches_any(distinct_answers.texts, conditions.globs) as is_met
    from distinct_answers
    inner join conditions using (asked)
    left join ancestor_rule on conditions.selector_id = ancestor_rule.selector_id
    where is_met or (distinct_answers.lacks_ancestors and ancestor_rule.selector_id is not null)
),

matched as (
    select
        answers.pod_key,
        met.selector_id,
        bool_and(met.is_met) as is_sure,
        bool_or(met.field = 'account') as is_by_account
    from answers
    inner join met using (asked, texts, lacks_ancestors)
    group by answers.pod_key, met.selector_id, met.key_count
    having count(*) = met.key_count
)

select
    matched.pod_key,
    selector_id,
    selector.purpose,
    selector.target,
    selector.place,
    matched.is_sure,
    matched.is_by_account
from matched
inner join selector using (selector_id)

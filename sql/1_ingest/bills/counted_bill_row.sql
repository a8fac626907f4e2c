-- Streamed: One row is a month's row that no later delivery has restated. If one may have, the row is set aside.
with offered as (
    select distinct
        restating.successors,
        delivered_bill_row.day,
        delivered_bill_row.spans_days,
        delivered_bill_row.sub_account,
        concat_ws('/', delivered_bill_row.category, delivered_bill_row.service) as kind
    from (select distinct successors from bill_restatement) as restating
    inner join delivered_bill_row on list_contains(restating.successors, delivered_bill_row.file)
),

accounts as (
    select
        successors,
        list(distinct sub_account) as accounts
    from offered
    group by all
),

kinds as (
    select
        successors,
        day,
        spans_days,
        list(distinct kind) as kinds
    from offered
    group by all
),

restated as (
    select
        * exclude (files, successors),
        unnest(files) as file
    from bill_restatement
    inner join accounts using (successors)
    left join kinds using (successors, day, spans_days)
),

delivered as (
    select distinct
        file,
        day,
        spans_days,
        sub_account,
        category,
        service,
        starts_at
    from delivered_bill_row
    semi join restated using (file, day)
),

judged as (
    select
        delivered.*,
        bool_and(restated.is_doubted) as is_doubted
    from delivered
    inner join restated using (file, day, spans_days)
    where
        (
            restated.is_for_all_accounts or delivered.sub_account is null
            or list_contains(restated.accounts, delivered.sub_account)
        )
        and (restated.is_whole or list_contains(restated.kinds, concat_ws('/', delivered.category, delivered.service)))
        and not (restated.spares_use and coalesce(delivered.category = 'Usage', true))
        and coalesce(delivered.starts_at >= restated.since, true)
        and coalesce(delivered.starts_at < restated.upto, true)
    group by all
)

select one.* replace (coalesce(judged.is_doubted, one.is_aside, false) as is_aside)
from delivered_bill_row as one
left join judged
    on
        one.file = judged.file and one.day = judged.day and one.spans_days = judged.spans_days
        and (one.sub_account, one.category, one.service, one.starts_at)
        is not distinct from (judged.sub_account, judged.category, judged.service, judged.starts_at)
where coalesce(judged.is_doubted, true)

-- Streamed: the rows of a month that count, which are those that no later delivery has restated.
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
)

select delivered.* from delivered_bill_row as delivered
anti join restated
    on
        delivered.file = restated.file and delivered.day = restated.day and delivered.spans_days = restated.spans_days
        and (
            restated.is_for_all_accounts or delivered.sub_account is null
            or list_contains(restated.accounts, delivered.sub_account)
        )
        and (restated.is_whole or list_contains(restated.kinds, concat_ws('/', delivered.category, delivered.service)))
        and not (restated.spares_use and coalesce(delivered.category = 'Usage', true))

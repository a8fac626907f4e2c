-- One row sums a bill's rows of the day by kind of row, team and dimension values, in our currency.
-- An unused commitment goes to __idle__ whatever the rules say. The ledger stage decides whether a row is charged, and
-- which of the matching covers takes it, as that needs the whole month. Skipped without stored_bill.
with first_match as (
    select
        entry_id,
        arg_min(target, selector_id) filter (where purpose = 'team') as team,
        arg_min(place, selector_id) filter (where purpose = 'team') as place,
        list(target order by selector_id) filter (where purpose = 'cover') as covers,
        bool_or(purpose = 'separate') as is_separate
    from bill_match
    group by entry_id
),

treated as (
    select
        bill_entry.*,
        first_match.place,
        bill_source.is_billed_cost,
        bill_source.excludes_tax and coalesce(bill_entry.category = 'Tax', false) as is_excluded,
        coalesce(first_match.covers, []) as covers,
        coalesce(first_match.is_separate, false) as is_separate,
        coalesce(first_match.team, bill_entry.tags[run_day.team_tag]) as written_team,
        list_transform(
            run_day.dimension_tags,
            lambda name: coalesce(nfc_normalize(nullif(trim(bill_entry.tags[name]), '')), '__none__')
        ) as dimension_values,
        run_day.team_tag
    from bill_entry
    cross join run_day
    inner join bill_source on bill_entry.bill = bill_source.bill
    left join first_match on bill_entry.entry_id = first_match.entry_id
),

named as (
    select
        treated.*,
        team_naming.only_teams,
        case
            when treated.is_excluded then null
            when treated.is_unused then '__idle__'
            else team_name(treated.written_team, team_naming.aliases)
        end as named_team
    from treated
    cross join team_naming
),

summed as (
    select
        day,
        bill,
        provider,
        issuer,
        service,
        service_category,
        sub_account,
        sub_account_name,
        category,
        line_item,
        hash(bill, provider, issuer, service, service_category, line_item) as item_id,
        spans_days,
        is_unused,
        is_excluded,
        is_separate,
        covers,
        named_team,
        if(named_team is null or is_unused, named_team, listed_team(named_team, only_teams)) as team,
        case
            when named_team is null then null
            when is_unused then 'unused commitment'
            else coalesce(place, if(named_team = '__unowned__', 'no rule or tag', 'tag ' || team_tag))
        end as rule,
        dimension_values,
        is_billed_cost,
        currency as original_currency,
        cast(sum(records) as bigint) as records,
        sum(billed_cost) as original_billed_cost,
        sum(effective_cost) as original_effective_cost
    from named
    group by all
)

select
    summed.* exclude (is_billed_cost),
    bill_rate.exchange_rate,
    converted(summed.original_billed_cost, bill_rate.exchange_rate) as billed_cost,
    converted(summed.original_effective_cost, bill_rate.exchange_rate) as effective_cost,
    if(summed.is_billed_cost, billed_cost, effective_cost) as amount
from summed
left join bill_rate on summed.original_currency = bill_rate.currency

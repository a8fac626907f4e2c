-- The ledger rows of each team, namespace and model, in the report's days and in those that it is compared with.
with entries as (
    select
        ledger.*,
        coalesce(node_price.node_class, ledger.reserved_class) as node_class,
        ledger.day between report_period.first_day and report_period.last_day as is_current,
        charge_kind.section,
        charge_kind.capacity,
        charge_kind.hosting,
        charge_kind.tags_follow,
        coalesce(strftime(ledger.original_day, '%B %Y'), ledger.description) as entered_as
    from ledger
    inner join charge_kind using (kind)
    cross join report_period
    left join node_price using (day, cluster, node, resource)
    where is_current or ledger.day between report_period.against_first_day and report_period.against_last_day
)

select
    'team' as scope,
    team as subject,
    *
from entries
union all
select
    'namespace' as scope,
    cluster || '/' || namespace as subject,
    *
from entries
where namespace <> '__none__'
union all
select
    'model' as scope,
    model as subject,
    *
from entries
where model is not null and (capacity = 'held' or hosting = 'external')

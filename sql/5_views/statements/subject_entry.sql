-- Streamed: the ledger rows of each team, namespace and model, in the report's days and in those it is compared with.
select
    scopes.scope,
    case scopes.scope
        when 'team' then ledger.team
        when 'namespace' then ledger.cluster || '/' || ledger.namespace
        else ledger.model
    end as subject,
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
cross join (values ('team'), ('namespace'), ('model')) as scopes (scope)
where
    (is_current or ledger.day between report_period.against_first_day and report_period.against_last_day)
    and case scopes.scope
        when 'team' then true
        when 'namespace' then ledger.namespace <> '__none__'
        else ledger.model is not null and (charge_kind.capacity = 'held' or charge_kind.hosting = 'external')
    end

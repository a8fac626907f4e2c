-- One row is a charged estimate of a vendor's price, by day, model and caller, or by day and rented class.
-- The last days of the month before are here too, if no bill had them then.
with estimates as (
    select
        day,
        'external' as part,
        model as target,
        vendor,
        team,
        cluster,
        namespace,
        cost
    from external_charge
    union all by name
    select
        day,
        'rented' as part,
        coalesce(moved_node.former_class, node_price.node_class) as target,
        site as vendor,
        sum(cost) as cost
    from node_price
    left join moved_node using (day, cluster, node)
    where is_rented
    group by all
    union all by name
    select prior_unbilled_estimates.* exclude (currency)
    from prior_unbilled_estimates
    inner join run_month on prior_unbilled_estimates.day >= run_month.month - billing_delay()
)

select
    estimates.*,
    estimates.day < run_month.month as is_carried
from estimates
cross join run_month
where exists (select 1 from bill_day)

-- namespace_cost over the report's days. One row per namespace and team.
select
    cluster,
    namespace,
    team,
    sum(columns(namespace_cost.* exclude (day, cluster, namespace, team, currency)))  -- noqa: AL03
from namespace_cost
cross join report_period
where day between first_day and last_day
group by cluster, namespace, team

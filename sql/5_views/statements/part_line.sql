-- What a team's own part of a namespace is made of, in cents that add up to it. One row per item, with the runs of a
-- job as one. Those beyond the limit of a page are one row without a kind, and `summed` is their number.
with entries as (
    select
        team,
        cluster,
        namespace,
        kind,
        line_item(subject_entry) as item,
        cost
    from subject_entry
    where scope = 'team' and is_current and namespace <> '__none__'
    union all by name
    select
        team,
        cluster,
        namespace,
        charge_kind.kind,
        namespace || '/' || workload as item,
        if(resource = 'gpu', hours, null) as gpu_hours,
        priced(unused_hours, unit_price) as unused_cost
    from workload_cost
    cross join report_period
    inner join charge_kind on charge_kind.capacity = 'held'
    where day between first_day and last_day
),

items as (
    select
        team,
        cluster,
        namespace,
        kind,
        coalesce(workload_job.job, entries.item) as item,
        sum(entries.gpu_hours) as gpu_hours,
        sum(entries.unused_cost) as unused_cost,
        coalesce(sum(entries.cost), 0) as cost
    from entries
    left join workload_job
        on
            workload_job.scope = 'team' and entries.team = workload_job.subject and entries.item = workload_job.item
            and workload_job.is_folded
    group by all
),

placed as (
    select
        items.*,
        listing.page_lines,
        row_number() over (partition by team, cluster, namespace order by -abs(cost), -cost, item, kind) as rank
    from items
    cross join listing
),

listed as (
    select
        team,
        cluster,
        namespace,
        least(rank, page_lines + 1) as place,
        if(rank <= page_lines, placed.kind, null) as kind,
        if(rank <= page_lines, placed.item, null) as item,
        count(*) filter (where rank > page_lines) as summed,
        sum(placed.gpu_hours) as gpu_hours,
        sum(placed.unused_cost) as unused_cost,
        sum(placed.cost) as cost
    from placed
    group by all
)

select
    'team' as scope,
    team as subject,
    listed.* exclude (team, cost),
    whole_cents(listed.cost, namespace_total.amount, unit, (team, cluster, namespace), place) as amount
from listed
inner join namespace_total using (team, cluster, namespace)
cross join money_unit
